// SPDX-License-Identifier: GPL-2.0-only
/* Tells, on all workers of a scan, in which of a table's rows a sample was counted. */
#pragma once

#include "util/analysis/mem/report.h"

struct row_finder {
	struct mem_report *report;
	size_t first_row;
	struct hash_table keys; /* in the order of the rows */
};

/* For @count rows from @first_row. On failure, the report holds the error. */
bool row_finder_init(struct row_finder *finder, struct mem_table *table, size_t first_row,
		     size_t count);

/* A call_grouping's group_of(): the row, or CALL_GROUP_NONE. @finder is a struct row_finder. */
uint64_t row_finder_find(void *finder, unsigned worker, const struct mem_sample *sample);

void row_finder_fini(struct row_finder *finder);
