// SPDX-License-Identifier: GPL-2.0-only
/*
 * A page that lists a table, to sort, filter and scroll sideways. Its items are the table's rows.
 */
#pragma once

#include "ui/tui/page.h"
#include "util/view/table.h"

/* All but the table may be NULL. */
struct table_content {
	struct table table;
	const char *why_empty;
	enum style (*style)(void *context, size_t row, size_t column);
	/* Goes with the row under the cursor, below the list, where there is room. */
	void (*preview)(void *context, size_t row, struct sheet *sheet);
};

/* The caller sets the title, bindings and context, and then the content. */
struct page *table_page_new(void);
void table_page_fill(struct page *page, struct table_content content);
