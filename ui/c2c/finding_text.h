// SPDX-License-Identifier: GPL-2.0-only
/* One finding for people: the verdict, the data, who uses which bytes, and the fix. */
#pragma once

#include "ui/format/sheet.h"
#include "util/view/findings.h"

/* What to draw beyond the plain finding. */
struct finding_extras {
	bool picture; /* the byte map, and every use with its samples */
	bool callers, latency;
	bool places; /* the CPUs and nodes */
	bool full_names;
	bool interactive; /* explains the verdict, and offers each use by its access's position */
};

/* Draws the finding of the line at @line, with that line as its example. */
void finding_draw(struct sheet *sheet, const struct findings *findings, size_t line,
		  struct finding_extras extras);
