// SPDX-License-Identifier: GPL-2.0-only
/* Source or instructions, with the samples of each row beside it. */
#pragma once

#include "ui/format/sheet.h"
#include "util/view/findings.h"

enum excerpt_kind {
	EXCERPT_SOURCE,
	EXCERPT_INSTRUCTIONS,
};

/* The row of the access is offered, as item @kind. */
void excerpt_draw(struct sheet *sheet, const struct excerpt *excerpt, enum excerpt_kind kind);
