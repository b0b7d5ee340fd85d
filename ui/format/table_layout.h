// SPDX-License-Identifier: GPL-2.0-only
/* The widths of a table's columns, and its head and rows drawn to them. */
#pragma once

#include "ui/format/sheet.h"
#include "util/view/table.h"

enum {
	COLUMN_GAP = 2
};

struct table_layout {
	const struct table *table;
	unsigned *widths; /* a column of width 0 is hidden */
	unsigned indent; /* of the first column */

	/* The browser's additions. */
	unsigned bar_width; /* the part of a bar column's width that its bar takes */
	double largest_share; /* of those measured in bar columns */
	size_t sort_column;
	const char *sort_mark; /* after that column's title; NULL for none */
	enum style (*style)(void *context, size_t row, size_t column);
	void *context;
};

/* Starts with columns as wide as their titles. */
void table_layout_init(struct table_layout *layout, const struct table *table);
/* Widens them for @row. */
void table_layout_measure(struct table_layout *layout, size_t row);

/* Where @column starts; for the number of columns, the whole width and a gap. */
unsigned table_layout_start(const struct table_layout *layout, size_t column);

/* One row, or two if columns have groups. */
void table_layout_draw_head(const struct table_layout *layout, struct sheet *sheet);
void table_layout_draw_row(const struct table_layout *layout, struct sheet *sheet, size_t row);

void table_layout_fini(struct table_layout *layout);
