// SPDX-License-Identifier: GPL-2.0-only
/* What a recording is and holds, as sections of plain data. Zeroed is empty. */
#pragma once

#include "util/base/array.h"
#include "util/view/table.h"

struct overview_field {
	const char *key; /* NULL for one that only people see */
	const char *label; /* NULL for one that only programs see */
	struct cell value;
	const char *text; /* the value for people, where that is not the cell; or NULL */
};

/* Either fields or, if it has columns, a table. */
struct overview_section {
	const char *key, *title; /* either may be NULL, like those of a field */
	ARRAY(struct overview_field) fields;
	const struct column *columns;
	size_t column_count;
	ARRAY(struct cell) cells; /* row by row */
};

struct overview {
	ARRAY(struct overview_section) sections;
	struct arena arena; /* for texts */
};

/* Starts a section, which the calls below fill. @columns is NULL for one of fields. */
void overview_begin(struct overview *overview, const char *key, const char *title,
		    const struct column *columns, size_t column_count);
void overview_add_field(struct overview *overview, struct overview_field field);
/* @cells has one for each column. */
void overview_add_row(struct overview *overview, const struct cell *cells);

/* It lasts until the overview is changed. */
struct table overview_table(const struct overview_section *section);

void overview_fini(struct overview *overview);
