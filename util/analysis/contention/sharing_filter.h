// SPDX-License-Identifier: GPL-2.0-only
/*
 * Without snoops, which lines could be contended: several samples, two threads and a write.
 * A streaming program has a line for each sample, so lines share cells: some pass wrongly and are
 * weeded out later, but none is missed. The same pass finds how far apart samples lie.
 */
#pragma once

#include <stdatomic.h>

#include "util/analysis/contention/line_key.h"
#include "util/sample/recording.h"

/* Fewer samples than this cannot show an overlap in time. */
enum {
	MIN_SHARING_SAMPLES = 6
};

struct sharing_filter {
	_Atomic uint32_t *cells;
	size_t cell_count;
	uint64_t usual_gap_ns; /* the median between one thread's samples; 0 without times */
};

bool sharing_filter_fill(struct sharing_filter *filter, struct recording *recording,
			 uint32_t line_size, uint64_t sample_count, struct error *err);

/* Thread-safe. */
bool sharing_filter_passes(const struct sharing_filter *filter, const struct line_key *line);

void sharing_filter_fini(struct sharing_filter *filter);
