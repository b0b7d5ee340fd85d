// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/sharing_filter.h"

#include "util/base/alloc.h"

enum {
	USUAL_MAX_GROUPS = 1 << 19, /* 8 MB */
	MAX_LOAD = 256, /* accesses for each group; more would overflow a cell's count */
};

void sharing_filter_init(struct sharing_filter *filter, uint64_t accesses)
{
	size_t groups = MAX(MIN(2 * accesses, USUAL_MAX_GROUPS), accesses / MAX_LOAD) + 1;

	*filter = (struct sharing_filter){
		.cells = xcalloc(groups, FILTER_GROUP_CELLS * sizeof(*filter->cells)),
		.group_count = groups,
		.min_accesses = 2 + 2 * (accesses / groups),
	};
}

void sharing_filter_fini(struct sharing_filter *filter)
{
	free((void *)filter->cells);
	filter->cells = NULL;
}
