// SPDX-License-Identifier: GPL-2.0-only
#include "ui/tui/table_state.h"

#include <string.h>

#include "ui/tui/browser.h"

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

/* Numbers are wanted largest first, but for a rank. */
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

static void click(struct table_page *self, struct input input)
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

/* Drawing keeps both from passing the end. */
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

static void move(struct page *page, struct input input)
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
