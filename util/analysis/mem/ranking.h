// SPDX-License-Identifier: GPL-2.0-only
/* The second step of a memory report: turns the sums into rows, and puts those in order. */
#pragma once

#include "util/analysis/mem/tally.h"
#include "util/analysis/spill/sorted_rows.h"

struct mem_event_rows {
	/* The caller sets these. */
	struct sorted_rows rows; /* as in layout.h, with each site's rank in place of its number */
	double least_cost; /* of a row that is kept */

	_Atomic size_t found; /* kept or not */
};

/*
 * Fills @events, which has an element for each of the recording's. The sites must be ranked.
 * Rows that cannot be among the first @most_rows of their event may be left out.
 */
bool mem_rank_rows(const struct mem_tally *tally, const struct mem_sites *sites, size_t most_rows,
		   struct mem_event_rows *events, struct error *err);
