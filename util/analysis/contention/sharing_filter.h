// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the lines that could be contended, in one pass and in bounded memory: those with several
 * accesses, two CPUs and a write. A few other lines pass too, and which ones depends on the order
 * of the samples; none that meets the test is missed. Any number of threads may mark at once.
 *
 * A streaming program touches a new line with almost every sample, so lines cannot all have a cell.
 * A line hashes to a group of four. The first three lines to arrive each take a cell and leave a
 * tag in it; later ones share the last cell, where their accesses add up. So that chance seldom
 * fills that one, the number of accesses that a line needs grows with the lines for each group.
 */
#pragma once

#include <stdatomic.h>

#include "util/analysis/contention/line_key.h"

enum {
	FILTER_GROUP_CELLS = 4,
	/* A cell: a count that stops at min_accesses, two flags, the first CPU, and the tag. */
	FILTER_FIELD_MASK = (1 << 10) - 1,
	FILTER_WRITTEN = 1 << 10,
	FILTER_SEVERAL_CPUS = 1 << 11,
	FILTER_CPU_SHIFT = 12,
	FILTER_TAG_SHIFT = 22,
};

struct sharing_filter {
	_Atomic uint32_t *cells;
	size_t group_count;
	uint32_t min_accesses;
};

/* @accesses is an estimate of how many will be marked. */
void sharing_filter_init(struct sharing_filter *filter, uint64_t accesses);
void sharing_filter_fini(struct sharing_filter *filter);

static inline _Atomic uint32_t *sharing_filter_group(const struct sharing_filter *filter,
						     uint64_t line_hash)
{
	return &filter->cells[((line_hash >> 32) * filter->group_count >> 32) * FILTER_GROUP_CELLS];
}

/*
 * Whether the line passes, now that it has this access. A cell soon stops changing and is then only
 * read, so the workers do not fight over lines themselves.
 */
static inline bool sharing_filter_mark(const struct sharing_filter *filter, uint64_t line_hash,
				       uint32_t cpu, bool writes)
{
	_Atomic uint32_t *cell = sharing_filter_group(filter, line_hash);
	const _Atomic uint32_t *last = cell + FILTER_GROUP_CELLS - 1;
	uint32_t own = (uint32_t)line_hash << FILTER_TAG_SHIFT | (cpu & FILTER_FIELD_MASK)
									 << FILTER_CPU_SHIFT;
	uint32_t seen = atomic_load_explicit(cell, memory_order_relaxed), wanted;

	do {
		while (seen && (seen ^ own) >> FILTER_TAG_SHIFT && cell < last)
			seen = atomic_load_explicit(++cell, memory_order_relaxed);
		wanted = seen ? seen : own;
		wanted |= (wanted ^ own) >> FILTER_CPU_SHIFT ? FILTER_SEVERAL_CPUS : 0;
		wanted |= writes ? FILTER_WRITTEN : 0;
		wanted += (wanted & FILTER_FIELD_MASK) < filter->min_accesses;
	} while (wanted != seen && !atomic_compare_exchange_weak(cell, &seen, wanted));
	return wanted % (1 << FILTER_CPU_SHIFT) ==
	       (filter->min_accesses | FILTER_WRITTEN | FILTER_SEVERAL_CPUS);
}
