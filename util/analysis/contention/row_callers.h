// SPDX-License-Identifier: GPL-2.0-only
/*
 * For whose sake library code made the accesses of a tally's row. Rows do not keep callers, which
 * would multiply them, so the first question costs a scan. Zeroed is ready. One thread.
 */
#pragma once

#include "util/analysis/callers/own_callers.h"
#include "util/analysis/contention/line_set.h"
#include "util/analysis/contention/tally.h"

struct row_callers {
	struct call_paths paths;
	struct own_callers own;
};

/* What the scan needs. Later questions may be only about these lines. */
struct row_callers_scope {
	struct recording *recording;
	struct symbols *symbols;
	const struct line_set *lines;
	uint32_t line_size;
};

/* Fills callers->own.found, whose samples add up to @row's count unless it is empty. */
void row_callers_find(struct row_callers *callers, const struct row_callers_scope *scope,
		      const struct tally_row *row);

void row_callers_fini(struct row_callers *callers);
