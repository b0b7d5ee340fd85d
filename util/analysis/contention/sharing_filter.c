// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/sharing_filter.h"

enum {
	MAX_MARKS = 1 << 17,
	GROUP_CELLS = 4,
};

/* A cell: three flags, the first CPU, and the tag. */
enum {
	CELL_TAKEN = 1 << 0,
	CELL_WRITTEN = 1 << 1,
	CELL_SEVERAL_CPUS = 1 << 2,
	CELL_FLAGS = (1 << 3) - 1,
	CELL_CPU_SHIFT = 3,
	CELL_TAG_SHIFT = 19,
};

uint64_t sharing_filter_part(uint64_t samples)
{
	return samples <= MAX_MARKS ? UINT64_MAX : UINT64_MAX / samples * MAX_MARKS;
}

/* With a group for each mark, one in 250 gets two lines in its last cell. */
void sharing_filter_init(struct sharing_filter *filter, uint64_t samples)
{
	filter->group_count = MIN(samples, MAX_MARKS) + 1;
	filter->cells = xcalloc(filter->group_count, GROUP_CELLS * sizeof(*filter->cells));
	/* A page that is first read and then written faults twice, and interrupts every worker. */
	for (size_t i = 0; i < filter->group_count * GROUP_CELLS; i += 1024)
		atomic_store_explicit(&filter->cells[i], 0, memory_order_relaxed);
}

/* A cell soon stops changing and is then only read, so workers do not fight over lines themselves.
 */
bool sharing_filter_mark(const struct sharing_filter *filter, struct line_key line, uint32_t cpu,
			 bool writes)
{
	uint64_t hash = hash_words(&line, sizeof(line));
	_Atomic uint32_t *cell =
		&filter->cells[((hash >> 32) * filter->group_count >> 32) * GROUP_CELLS];
	const _Atomic uint32_t *last = cell + GROUP_CELLS - 1;
	uint32_t own =
		(uint32_t)hash << CELL_TAG_SHIFT | (uint16_t)cpu << CELL_CPU_SHIFT | CELL_TAKEN;
	uint32_t seen = atomic_load_explicit(cell, memory_order_relaxed), wanted;

	do {
		while (seen && (seen ^ own) >> CELL_TAG_SHIFT && cell < last)
			seen = atomic_load_explicit(++cell, memory_order_relaxed);
		wanted = seen ? seen : own;
		wanted |= (wanted ^ own) >> CELL_CPU_SHIFT ? CELL_SEVERAL_CPUS : 0;
		wanted |= writes ? CELL_WRITTEN : 0;
	} while (wanted != seen && !atomic_compare_exchange_weak(cell, &seen, wanted));
	return (wanted & CELL_FLAGS) == CELL_FLAGS;
}

void sharing_filter_fini(struct sharing_filter *filter)
{
	free((void *)filter->cells);
	filter->cells = NULL;
}
