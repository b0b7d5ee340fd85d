// SPDX-License-Identifier: GPL-2.0-only
#include "ui/tui/table_page.h"

#include <string.h>

#include "ui/format/table_layout.h"
#include "ui/format/table_text.h"
#include "ui/tui/browser.h"
#include "ui/tui/column_fit.h"
#include "ui/tui/row_order.h"
#include "ui/tui/screen.h"
#include "util/base/scoped.h"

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
static void table_page_fit(struct table_page *self)
{
	self->fitted.sort_column = self->order.column;
	self->fitted.sort_mark = !self->order.sorted ? NULL : self->order.descending ? "▼" : "▲";
	self->complete = columns_fit(&self->fitted, &self->measured, self->fit);
}

/* Whether the columns up to @column are on the screen, or as near as they can get. */
static bool table_page_shows(const struct table_page *self, size_t column)
{
	return self->fit.scrolled + 1 >= column ||
	       table_layout_start(&self->fitted, column + 1) <= self->fit.room + COLUMN_GAP;
}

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
		screen_put(sheet, row, (struct screen_place){ top + row, PAGE_GUTTER });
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
			   (struct screen_place){ top + row, PAGE_GUTTER, .highlighted = true });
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

static void table_page_draw(struct page *page, struct pane pane, struct buffer *status)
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

static void table_page_print(struct page *page, const struct printer *printer)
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

enum {
	WHEEL_ROWS = 3
};

static void restart(struct table_page *self)
{
	self->cursor = self->top = 0;
	row_order_restart(&self->order);
}

static void scroll_to(struct table_page *self, size_t column)
{
	if (column && column <= self->fit.scrolled)
		self->fit.scrolled = column - 1;
	for (table_page_fit(self); !table_page_shows(self, column); table_page_fit(self))
		self->fit.scrolled++;
}

/* A column of numbers is first sorted largest first, except the rank "#"; text ascends. */
static void sort_by(struct table_page *self, size_t column)
{
	const struct column *chosen = &self->content.table.columns[column];
	struct row_order *order = &self->order;

	if (order->sorted && order->column == column)
		order->descending ^= true;
	else
		order->descending = !chosen->left_aligned && strcmp(chosen->title, "#") != 0;
	order->sorted = true;
	order->column = column;
	restart(self);
	scroll_to(self, column);
}

static void sort_by_neighbour(const struct action *action)
{
	struct table_page *self = (struct table_page *)action->page;
	const struct table *table = &self->content.table;
	size_t column = self->order.column;

	do
		column = (column + (action->key == '>' ? 1 : table->column_count - 1)) %
			 table->column_count;
	while (column && table->columns[column].optional && !self->fitted.widths[column]);
	sort_by(self, column);
}

static void reverse(const struct action *action)
{
	struct table_page *self = (struct table_page *)action->page;

	if (!self->order.sorted)
		sort_by(self, 0);
	sort_by(self, self->order.column);
}

static void set_filter(struct page *page, const char *text)
{
	struct table_page *self = (struct table_page *)page;

	free(self->order.filter);
	self->order.filter = *text ? xstrdup(text) : NULL;
	restart(self);
}

static void ask_for_filter(const struct action *action)
{
	set_filter(action->page, "");
	browser_ask(action->browser, "Filter: ", set_filter);
}

static void clear_filter_or_leave(const struct action *action)
{
	if (((struct table_page *)action->page)->order.filter)
		set_filter(action->page, "");
	else
		browser_back(action->browser);
}

static void toggle_full_names(const struct action *action)
{
	struct table_page *self = (struct table_page *)action->page;

	self->fit.full_names ^= true;
	self->fit.all_columns = self->fit.full_names;
	self->fit.scrolled = 0;
}

static void click(struct table_page *self, struct key_event input)
{
	const struct table *table = &self->content.table;
	size_t position = self->top + input.row - self->head_rows, column = 0;

	if (input.row >= self->head_rows) {
		if (position >= MIN(self->top + self->list_rows, row_order_count(&self->order)))
			return;
		self->page.opens = position == self->cursor;
		self->cursor = position;
		return;
	}
	while (column < table->column_count &&
	       PAGE_GUTTER + table_layout_start(&self->fitted, column + 1) <= input.column + 1)
		column++;
	if (column < table->column_count)
		sort_by(self, column);
}

/* It may move past the last row: follow_cursor() corrects that before each drawing. */
static void scroll_by(struct table_page *self, long rows)
{
	self->cursor = MAX((long)self->cursor + rows, 0);
	self->top = MAX((long)self->top + rows, 0);
}

/* Columns that were left out come into view too. */
static void scroll_sideways(struct table_page *self, int key)
{
	struct column_fit *fit = &self->fit;

	if (key == INPUT_LEFT) {
		fit->scrolled -= fit->scrolled > 0;
		fit->all_columns = fit->scrolled || fit->full_names;
	} else if (self->content.table.row_count) {
		fit->all_columns = true;
		table_page_fit(self);
		fit->scrolled += !table_page_shows(self, self->content.table.column_count - 1);
	}
}

static void move(struct page *page, struct key_event input)
{
	struct table_page *self = (struct table_page *)page;

	if (input.key == INPUT_UP || input.key == INPUT_DOWN)
		self->cursor += input.key == INPUT_DOWN ? 1 : -(self->cursor > 0);
	else if (input.key == INPUT_PAGE_UP || input.key == INPUT_PAGE_DOWN)
		scroll_by(self, (input.key == INPUT_PAGE_UP ? -1L : 1L) * self->list_rows);
	else if (input.key == INPUT_HOME || input.key == INPUT_END)
		self->cursor = input.key == INPUT_HOME ? 0 : row_order_count(&self->order);
	else if (input.key == INPUT_WHEEL_UP || input.key == INPUT_WHEEL_DOWN)
		scroll_by(self, input.key == INPUT_WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS);
	else if (input.key == INPUT_LEFT || input.key == INPUT_RIGHT)
		scroll_sideways(self, input.key);
	else if (input.key == INPUT_CLICK)
		click(self, input);
}

static bool current_item(const struct page *page, size_t *item)
{
	const struct table_page *self = (const struct table_page *)page;

	if (self->cursor >= row_order_count(&self->order))
		return false;
	*item = row_order_at(&self->order, self->cursor);
	return true;
}

static bool work(struct page *page)
{
	struct row_order *order = &((struct table_page *)page)->order;

	row_order_work(order);
	return !row_order_is_done(order);
}

static void fini(struct page *page)
{
	struct table_page *self = (struct table_page *)page;

	row_order_fini(&self->order);
	table_layout_fini(&self->measured);
	table_layout_fini(&self->fitted);
}

static const struct binding bindings[] = {
	{ '/', "filter", "list only the rows that contain a text; Esc clears it", ask_for_filter },
	{ '>', "sort", "sort by the next column; or click on a column's title", sort_by_neighbour,
	  true },
	{ '<', NULL, "sort by the previous column", sort_by_neighbour, true },
	{ 'r', NULL, "reverse the order", reverse, true },
	{ 's', NULL, "show all columns and full names, or fit the screen", toggle_full_names },
	{ INPUT_ESCAPE, NULL, NULL, clear_filter_or_leave },
	{ 0 },
};

struct page *table_page_new(void)
{
	static const struct page_kind kind = {
		table_page_draw, move, current_item, table_page_print, work, fini, bindings,
	};
	struct table_page *self = xcalloc(1, sizeof(*self));

	self->page.kind = &kind;
	return &self->page;
}

void table_page_fill(struct page *page, struct table_content content)
{
	struct table_page *self = (struct table_page *)page;
	const struct table *table = &self->content.table;

	self->content = content;
	self->order.table = table;
	table_layout_init(&self->measured, table);
	table_layout_init(&self->fitted, table);
	self->fitted.style = content.style;
	self->fitted.context = page->context;
	self->head_rows = 1 + table_has_groups(table);
}
