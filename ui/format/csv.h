// SPDX-License-Identifier: GPL-2.0-only
/*
 * A CSV writer (RFC 4180, but rows end in a line feed). Start with `struct csv csv = { file };`.
 * The unknown is an empty cell. One thread.
 */
#pragma once

#include <stdio.h>

#include "util/view/table.h"

struct csv {
	FILE *out;
	bool in_row;
};

/*
 * @text may be NULL. It is escaped as for a terminal, and gets an apostrophe in front if a
 * spreadsheet would take it for a formula.
 */
void csv_text(struct csv *csv, const char *text);
void csv_cell(struct csv *csv, struct cell cell);
void csv_end_row(struct csv *csv);
/* Adds @cells and ends the row. */
void csv_row(struct csv *csv, const struct cell *cells, size_t count);
