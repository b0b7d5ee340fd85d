// SPDX-License-Identifier: GPL-2.0-only
/*
 * The titles and rows of one table in perf's layout. With perf's default keys nearly every sample
 * is a row, so this prints millions of them: it never reads a table twice, and it formats a cell
 * only where that differs from the one above.
 */
#pragma once

#include "ui/mem/mem_stdio.h"

struct stdio_rows {
	const struct mem_section *section;
	const struct table *table;
	const char *separator;
	struct stdio_column *columns;
	struct buffer line; /* the row above */
	struct buffer text;
};

/* Both must outlive @rows. */
void stdio_rows_init(struct stdio_rows *rows, const struct mem_section *section,
		     const struct stdio_style *style);

void stdio_rows_print_titles(struct stdio_rows *rows, FILE *out);
void stdio_rows_print(struct stdio_rows *rows, size_t first, size_t count, FILE *out);

void stdio_rows_fini(struct stdio_rows *rows);
