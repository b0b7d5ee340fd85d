// SPDX-License-Identifier: GPL-2.0-only
#include "ui/tui/table_state.h"

#include "ui/format/table_text.h"
#include "ui/tui/screen.h"
#include "util/base/scoped.h"

enum {
	SMALLEST_PREVIEW = 9,
	TALL_PANE = 30, /* from here on, a long list leaves half to the preview */
};

static unsigned preview_rows(const struct table_page *self, unsigned rows)
{
	size_t count = self->content.table.row_count;
	unsigned spare = rows - MIN(count, rows);

	if (!self->content.preview)
		return 0;
	if (rows >= TALL_PANE)
		return MAX(spare, rows * 3 / 5);
	return spare >= SMALLEST_PREVIEW ? spare : 0;
}

static void follow_cursor(struct table_page *self)
{
	size_t count = row_order_count(&self->order);

	self->cursor = MIN(self->cursor, MAX(count, 1) - 1);
	self->top = MIN(self->top, count - MIN(count, self->list_rows));
	self->top = MIN(self->top, self->cursor);
	if (self->cursor >= self->top + self->list_rows)
		self->top = self->cursor + 1 - self->list_rows;
}

static void put_rows(const struct sheet *sheet, unsigned top, unsigned most)
{
	for (size_t row = 0; row < MIN(sheet->rows.count, most); row++)
		screen_put(sheet, row, (struct placement){ top + row, PAGE_GUTTER });
}

static void draw_list(struct table_page *self, unsigned top)
{
	size_t end = MIN(self->top + self->list_rows, row_order_count(&self->order));
	SCOPED(sheet) sheet = { self->fit.room };

	for (size_t at = self->top; at < end; at++)
		table_layout_measure(&self->measured, row_order_at(&self->order, at));
	table_page_fit(self);
	table_layout_draw_head(&self->fitted, &sheet);
	for (size_t at = self->top; at < end; at++)
		table_layout_draw_row(&self->fitted, &sheet, row_order_at(&self->order, at));
	/* Where scrolling has hidden every group, there is no row for them. */
	top += self->head_rows - (sheet.rows.count - (end - self->top));
	put_rows(&sheet, top, sheet.rows.count);
	if (self->cursor < end) {
		size_t row = sheet.rows.count - (end - self->cursor);

		screen_put(&sheet, row,
			   (struct placement){ top + row, PAGE_GUTTER, .highlighted = true });
		page_draw_cursor(top + row);
	}
}

static void draw_preview(const struct table_page *self, unsigned top, unsigned rows)
{
	SCOPED(sheet) sheet = { self->fit.room };

	sheet_repeat(&sheet, STYLE_FAINT, "─", sheet.width);
	sheet_end_row(&sheet);
	self->content.preview(self->page.context, row_order_at(&self->order, self->cursor), &sheet);
	if (sheet.rows.count > rows) {
		sheet.rows.count = rows - 1;
		sheet_add(&sheet, STYLE_FAINT, "... Enter shows the rest");
		sheet_end_row(&sheet);
	}
	put_rows(&sheet, top, rows);
}

static void draw_empty(const struct table_page *self, unsigned top, unsigned rows, const char *text)
{
	SCOPED(sheet) sheet = { self->fit.room };

	sheet_end_row(&sheet);
	sheet_wrap(&sheet, STYLE_PLAIN, text);
	put_rows(&sheet, top, rows);
}

static void describe_position(const struct table_page *self, struct buffer *status)
{
	const struct row_order *order = &self->order;
	size_t count = row_order_count(order);

	if (!row_order_is_done(order))
		buffer_printf(status, "%s %zu%%  ", order->filter ? "searching" : "sorting",
			      99 * order->examined / order->table->row_count);
	if (!self->complete || !table_page_shows(self, order->table->column_count - 1))
		buffer_add_text(status, "more ▸ ");
	if (order->filter)
		buffer_printf(status, "/%s  ", order->filter);
	buffer_printf(status, "%zu/%zu", MIN(self->cursor + 1, count), count);
}

static struct cell listed_cell(const struct table *table, size_t row, size_t column,
			       struct arena *arena)
{
	const struct row_order *order = table->context;

	return order->table->cell(order->table, row_order_at(order, row), column, arena);
}

void table_page_fit(struct table_page *self)
{
	self->fitted.sort_column = self->order.column;
	self->fitted.sort_mark = !self->order.sorted ? NULL : self->order.descending ? "▼" : "▲";
	self->complete = columns_fit(&self->fitted, &self->measured, self->fit);
}

bool table_page_shows(const struct table_page *self, size_t column)
{
	return self->fit.scrolled + 1 >= column ||
	       table_layout_start(&self->fitted, column + 1) <= self->fit.room + COLUMN_GAP;
}

void table_page_draw(struct page *page, struct pane pane, struct buffer *status)
{
	struct table_page *self = (struct table_page *)page;
	unsigned rows = pane.rows - self->head_rows, below = preview_rows(self, rows);

	self->fit.room = pane.columns - PAGE_GUTTER;
	self->list_rows = rows - below;
	if (!self->content.table.row_count) {
		draw_empty(self, pane.top, pane.rows,
			   self->content.why_empty ? self->content.why_empty :
						     "There are no rows.");
		return;
	}
	follow_cursor(self);
	draw_list(self, pane.top);
	describe_position(self, status);
	if (row_order_count(&self->order) && below)
		draw_preview(self, pane.top + pane.rows - below, below);
	if (!row_order_count(&self->order) && row_order_is_done(&self->order))
		draw_empty(self, pane.top + self->head_rows, rows,
			   "No row matches. Esc clears the filter.");
}

void table_page_print(struct page *page, const struct printer *printer)
{
	struct table_page *self = (struct table_page *)page;
	struct table listed = self->content.table;

	while (!row_order_is_done(&self->order))
		row_order_work(&self->order);
	listed.row_count = row_order_count(&self->order);
	listed.cell = listed_cell;
	listed.context = &self->order;
	table_print(printer, &listed);
}
