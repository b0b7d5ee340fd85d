// SPDX-License-Identifier: GPL-2.0-only
/* Fits a table's columns to the screen: drops optional ones, and narrows texts. */
#pragma once

#include "ui/format/table_layout.h"

struct column_fit {
	unsigned room;
	size_t scrolled; /* columns after the first that are out to the left */
	bool all_columns, full_names;
};

/*
 * Sets the widths of @fitted, a layout of the same table, from those that @measured wants.
 * Returns whether all columns are there.
 */
bool columns_fit(struct table_layout *fitted, const struct table_layout *measured,
		 struct column_fit fit);
