// SPDX-License-Identifier: GPL-2.0-only
/* Who contends with whom, as a grid. */
#pragma once

#include "ui/format/sheet.h"
#include "util/view/findings.h"

struct matrix_summary {
	double total, largest;
	const char *noun; /* "thread", "CPU" or "node" */
	const char *sentences; /* how to read it and its largest cell; or why it is empty */
};

struct matrix_summary matrix_summarise(const struct contention_matrix *matrix,
				       enum matrix_axis axis, struct arena *arena);

void matrix_draw(struct sheet *sheet, const struct contention_matrix *matrix,
		 enum matrix_axis axis);
