// SPDX-License-Identifier: GPL-2.0-only
/* The state of a table_page, for the files that draw it and that handle its keys. */
#pragma once

#include "ui/format/table_layout.h"
#include "ui/tui/column_fit.h"
#include "ui/tui/row_order.h"
#include "ui/tui/table_page.h"

struct table_page {
	struct page page;
	struct table_content content;
	struct row_order order;
	struct table_layout measured; /* over the rows seen so far */
	struct table_layout fitted;
	struct column_fit fit;
	size_t cursor, top; /* positions in the order */
	unsigned head_rows, list_rows; /* as last drawn */
	bool complete; /* no optional column is left out */
};

/* Brings table_page.fitted up to date. */
void table_page_fit(struct table_page *self);
/* Whether the columns up to @column are on the screen, or as near as they can get. */
bool table_page_shows(const struct table_page *self, size_t column);

void table_page_draw(struct page *page, struct pane pane, struct buffer *status);
void table_page_print(struct page *page, const struct printer *printer);
