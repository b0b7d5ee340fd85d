// SPDX-License-Identifier: GPL-2.0-only
/*
 * The own code behind the accesses of a tally's row. Rows do not keep callers, which would multiply
 * them, so the first row in library code costs a scan. Zeroed is ready. One thread.
 */
#pragma once

#include "util/analysis/callers/own_callers.h"
#include "util/analysis/contention/line_set.h"
#include "util/analysis/contention/tally.h"

/* Some of a row's samples. */
struct row_part {
	struct own_place own;
	uint64_t count;
};

struct row_callers {
	struct own_callers own;
	struct call_paths paths;
	bool collected;
	ARRAY(struct row_part) parts;
};

/* What the scan needs. Later questions may be only about these lines. */
struct row_callers_scope {
	struct recording *recording;
	struct symbols *symbols;
	const struct line_set *lines;
	uint32_t line_size;
};

/*
 * Replaces callers->parts with those of @row, whose instruction is in @code. Their counts add up to
 * the row's. One own place may have several parts.
 */
void row_callers_divide(struct row_callers *callers, const struct row_callers_scope *scope,
			const struct tally_row *row, const struct mapping *code);

void row_callers_fini(struct row_callers *callers);
