// SPDX-License-Identifier: GPL-2.0-only
/* A diff, or what a command printed, with a row for each line. */
#pragma once

#include "ui/format/sheet.h"

void lines_draw(struct sheet *sheet, unsigned indent, const char *text);
