// SPDX-License-Identifier: GPL-2.0-only
#include "ui/tui/sheet_page.h"

#include "ui/tui/screen.h"
#include "util/base/scoped.h"

enum {
	WHEEL_ROWS = 3,
	SIDE_STEP = 16,
};

struct sheet_page {
	struct page page;
	sheet_painter *paint;
	struct sheet sheet;
	bool painted, reveals_cursor;
	size_t chosen; /* as in sheet_row.item */
	size_t top;
	unsigned skipped, rows;
};

static size_t item_at(const struct sheet_page *self, size_t row)
{
	return row < self->sheet.rows.count ? self->sheet.rows.items[row].item : 0;
}

/* The first row of the chosen item; the number of rows if there is none. */
static size_t cursor_row(const struct sheet_page *self)
{
	size_t row = 0;

	while (row < self->sheet.rows.count &&
	       (!self->chosen || item_at(self, row) != self->chosen))
		row++;
	return row;
}

static bool is_visible(const struct sheet_page *self, size_t row)
{
	return row >= self->top && row < MIN(self->top + self->rows, self->sheet.rows.count);
}

static void scroll_by(struct sheet_page *self, long rows)
{
	long last = (long)self->sheet.rows.count - self->rows;

	self->top = MAX(MIN((long)self->top + rows, last), 0);
}

/* Chooses the first visible item other than the chosen one, from @row on in direction @step. */
static bool choose_from(struct sheet_page *self, size_t row, int step)
{
	for (; is_visible(self, row); row += step) {
		if (item_at(self, row) && item_at(self, row) != self->chosen) {
			self->chosen = item_at(self, row);
			return true;
		}
	}
	return false;
}

static void keep_cursor_visible(struct sheet_page *self)
{
	size_t row = cursor_row(self);

	if (row < self->top)
		choose_from(self, self->top, 1);
	else if (!is_visible(self, row))
		choose_from(self, self->top + self->rows - 1, -1);
}

static void step_cursor(struct sheet_page *self, int step)
{
	if (choose_from(self, cursor_row(self), step))
		return;
	scroll_by(self, step);
	if (!choose_from(self, cursor_row(self), step))
		keep_cursor_visible(self);
}

static void jump(struct sheet_page *self, long rows)
{
	size_t before = self->top;

	scroll_by(self, rows);
	keep_cursor_visible(self);
	while ((self->top == before || labs(rows) > self->rows) &&
	       choose_from(self, cursor_row(self), rows < 0 ? -1 : 1))
		;
}

static unsigned widest_row(const struct sheet *sheet)
{
	unsigned widest = 0;

	ARRAY_FOR_EACH(row, &sheet->rows)
		widest = MAX(widest, row->width);
	return widest;
}

static void repaint(struct sheet_page *self, unsigned width)
{
	sheet_clear(&self->sheet);
	self->sheet.width = width;
	self->paint(self->page.context, &self->sheet);
	self->painted = true;
	if (cursor_row(self) == self->sheet.rows.count)
		self->chosen = 0;
	for (size_t row = 0; !self->chosen && row < self->sheet.rows.count; row++)
		self->chosen = item_at(self, row);
	if (self->reveals_cursor && self->chosen && !is_visible(self, cursor_row(self) + 2))
		scroll_by(self, (long)cursor_row(self) - self->rows / 2);
	self->reveals_cursor = false;
}

static void describe_position(const struct sheet_page *self, unsigned hidden, struct buffer *status)
{
	if (self->skipped < hidden)
		buffer_add_text(status, "more ▸ ");
	if (self->top + self->rows < self->sheet.rows.count)
		buffer_add_text(status, "more ▼");
	else if (self->top)
		buffer_add_text(status, "end");
}

static void draw(struct page *page, struct pane pane, struct buffer *status)
{
	struct sheet_page *self = (struct sheet_page *)page;
	unsigned width = pane.columns - PAGE_GUTTER;

	self->rows = pane.rows;
	if (!self->painted || self->sheet.width != width)
		repaint(self, width);
	unsigned hidden = MAX(widest_row(&self->sheet), width) - width;

	scroll_by(self, 0);
	self->skipped = MIN(self->skipped, hidden);
	for (size_t row = self->top; is_visible(self, row); row++)
		screen_put(&self->sheet, row,
			   (struct screen_place){
				   pane.top + row - self->top, PAGE_GUTTER, self->skipped,
				   self->chosen && item_at(self, row) == self->chosen });
	if (is_visible(self, cursor_row(self)))
		page_draw_cursor(pane.top + cursor_row(self) - self->top);
	describe_position(self, hidden, status);
}

static void click(struct sheet_page *self, size_t item)
{
	self->page.opens = item && item == self->chosen;
	self->chosen = item ? item : self->chosen;
}

static void move(struct page *page, struct key_event input)
{
	struct sheet_page *self = (struct sheet_page *)page;
	long all = (long)self->sheet.rows.count + self->rows;

	if (input.key == INPUT_UP || input.key == INPUT_DOWN)
		step_cursor(self, input.key == INPUT_UP ? -1 : 1);
	else if (input.key == INPUT_PAGE_UP || input.key == INPUT_PAGE_DOWN)
		jump(self, (input.key == INPUT_PAGE_UP ? -1L : 1L) * self->rows);
	else if (input.key == INPUT_HOME || input.key == INPUT_END)
		jump(self, input.key == INPUT_HOME ? -all : all);
	else if (input.key == INPUT_WHEEL_UP || input.key == INPUT_WHEEL_DOWN)
		jump(self, input.key == INPUT_WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS);
	else if (input.key == INPUT_LEFT)
		self->skipped -= MIN(self->skipped, SIDE_STEP);
	else if (input.key == INPUT_RIGHT)
		self->skipped += SIDE_STEP;
	else if (input.key == INPUT_CLICK)
		click(self, item_at(self, self->top + input.row));
}

static bool current_item(const struct page *page, size_t *item)
{
	const struct sheet_page *self = (const struct sheet_page *)page;

	*item = self->chosen - 1;
	return self->chosen;
}

static void print(struct page *page, const struct printer *printer)
{
	SCOPED(sheet) sheet = printer_sheet(printer);

	((struct sheet_page *)page)->paint(page->context, &sheet);
	printer_flush(printer, &sheet);
}

static void fini(struct page *page)
{
	sheet_fini(&((struct sheet_page *)page)->sheet);
}

struct page *sheet_page_new(sheet_painter *paint)
{
	static const struct page_kind kind = { draw, move, current_item, print, .fini = fini };
	struct sheet_page *self = xcalloc(1, sizeof(*self));

	self->page.kind = &kind;
	self->paint = paint;
	return &self->page;
}

void sheet_page_repaint(struct page *page)
{
	((struct sheet_page *)page)->painted = false;
}

void sheet_page_restart(struct page *page)
{
	struct sheet_page *self = (struct sheet_page *)page;

	self->chosen = self->top = self->skipped = 0;
	self->painted = false;
	self->reveals_cursor = true;
}
