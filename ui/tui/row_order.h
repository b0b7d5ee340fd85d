// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which rows of a table are listed, and in what order. A cell can cost a look at debug information,
 * so the work is done in slices between keys, and rows are listed as they are found.
 */
#pragma once

#include "util/base/array.h"
#include "util/view/table.h"

struct ordered_row {
	struct cell key;
	size_t row;
};

/* Start with `{ table }`. Call row_order_restart() after changing the filter or the sorting. */
struct row_order {
	const struct table *table;
	char *filter; /* owned; NULL for none. Part of any cell's text, in either case. */
	bool sorted, descending;
	size_t column;

	ARRAY(struct ordered_row) rows;
	struct arena keys;
	size_t examined; /* rows of the table */
	size_t run; /* the length of the runs that are in order */
};

void row_order_restart(struct row_order *order);
bool row_order_is_done(const struct row_order *order);
/* Works for a few milliseconds. */
void row_order_work(struct row_order *order);

size_t row_order_count(const struct row_order *order);
/* The table's row at @position of the list. */
size_t row_order_at(const struct row_order *order, size_t position);

void row_order_fini(struct row_order *order);
