// SPDX-License-Identifier: GPL-2.0-only
/* Warnings and remarks as paragraphs. */
#pragma once

#include "ui/format/sheet.h"
#include "util/base/notes.h"

/* @notes may be NULL in both. */
size_t notes_count(const struct notes *notes, enum note_level level);
/* Draws those of @level after an empty row; nothing if there are none. */
void notes_draw(struct sheet *sheet, const struct notes *notes, enum note_level level);
