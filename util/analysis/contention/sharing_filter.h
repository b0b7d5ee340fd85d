// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the lines that two CPUs use and one writes, in one pass and in bounded memory. A few other
 * lines pass too, and which ones depends on the order of the samples; none that meets the test is
 * missed. Any number of threads may mark at once.
 *
 * A streaming program touches a new line with almost every sample, so of a large recording only a
 * random part is marked. A line hashes to a group of four cells. The first three lines to arrive
 * each take a cell and leave a tag in it; later ones share the last.
 */
#pragma once

#include <stdatomic.h>

#include "util/analysis/contention/line_key.h"
#include "util/base/hash.h"

struct sharing_filter {
	_Atomic uint32_t *cells;
	size_t group_count;
};

/* The part of about @samples to mark, in units of 2^-64. */
uint64_t sharing_filter_part(uint64_t samples);

/* The same answer in every pass. Watchpoint hits are few, and may be all that shows a CPU. */
static inline bool sharing_filter_takes(uint64_t part, const struct mem_sample *sample)
{
	return (hash_mix(sample->time_ns, sample->addr) * 0x9e3779b97f4a7c15 <= part) |
	       (sample->role == ROLE_WATCHPOINT);
}

void sharing_filter_init(struct sharing_filter *filter, uint64_t samples);

/* Whether the line passes, now that it has this access. */
bool sharing_filter_mark(const struct sharing_filter *filter, struct line_key line, uint32_t cpu,
			 bool writes);

void sharing_filter_fini(struct sharing_filter *filter);
