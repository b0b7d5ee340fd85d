// SPDX-License-Identifier: GPL-2.0-only
#include "ui/tui/browser_state.h"

#include "ui/format/glyph.h"
#include "ui/format/notes_text.h"
#include "ui/format/phrases.h"
#include "ui/tui/screen.h"
#include "util/base/scoped.h"

enum {
	MIN_ROWS = 7,
	MIN_COLUMNS = 30,
	WIDEST_TAB = 30,
};

struct frame {
	struct browser *browser;
	struct sheet *sheet; /* gets the tabs, the title and the footer */
	struct screen_size size;
	struct arena *arena;
};

static void add_hot_spot(const struct frame *frame, unsigned row, unsigned first, int key)
{
	ARRAY_PUSH(&frame->browser->hot_spots,
		   (struct hot_spot){ row, first, frame->sheet->column, key });
}

static unsigned tab_width(const struct frame *frame, size_t tab)
{
	return MIN(text_width(frame->browser->content->tabs[tab]), WIDEST_TAB) + 2;
}

/* Tabs drop out on the left if the current one would not fit. */
static size_t first_tab_shown(const struct frame *frame, unsigned room)
{
	size_t first = frame->browser->tab;
	unsigned used = tab_width(frame, first);

	while (first && (used += tab_width(frame, first - 1) + 1) <= room)
		first--;
	return first;
}

static void draw_tab(const struct frame *frame, size_t tab)
{
	bool current = tab == frame->browser->tab;
	enum style style = current ? STYLE_CHOSEN : STYLE_PLAIN;
	unsigned first = frame->sheet->column;

	sheet_add(frame->sheet, style, current ? "[" : " ");
	sheet_clip(frame->sheet, style, frame->browser->content->tabs[tab], WIDEST_TAB);
	sheet_add(frame->sheet, style, current ? "]" : " ");
	add_hot_spot(frame, 0, first, INPUT_FIRST_TAB + tab);
	sheet_add(frame->sheet, STYLE_PLAIN, " ");
}

static void draw_tabs(const struct frame *frame)
{
	const struct browser_content *content = frame->browser->content;
	struct sheet *sheet = frame->sheet;
	size_t warnings = notes_count(content->notes, NOTE_WARNING);
	size_t count = warnings ? warnings : notes_count(content->notes, NOTE_REMARK);
	const char *flag =
		arena_printf(frame->arena, "%s%s (w)", warnings ? "! " : "",
			     words_count(frame->arena, count, warnings ? "warning" : "note"));
	unsigned end = sheet->width - (count ? text_width(flag) : 0);

	sheet_add(sheet, STYLE_STRONG, "memprof ");
	for (size_t tab = first_tab_shown(frame, end - sheet->column); tab < content->tab_count;
	     tab++) {
		if (tab > frame->browser->tab && sheet->column + tab_width(frame, tab) > end)
			break;
		draw_tab(frame, tab);
	}
	sheet_pad(sheet, end);
	sheet_add(sheet, warnings ? STYLE_CAUTION : STYLE_FAINT, count ? flag : "");
	add_hot_spot(frame, 0, end, 'w');
	sheet_end_row(sheet);
}

static void draw_title(const struct frame *frame, const char *status)
{
	struct sheet *sheet = frame->sheet;
	unsigned status_width = MIN(text_width(status), sheet->width * 2 / 3);

	sheet_left(sheet, STYLE_PLAIN, browser_page(frame->browser)->title,
		   sheet->width - status_width - 1);
	sheet_right(sheet, STYLE_STRONG, status, status_width + 1);
	sheet_end_row(sheet);
}

static void draw_hint(const struct frame *frame, int key, const char *label, unsigned reserved)
{
	const char *name = key_name(key, frame->arena);
	unsigned first = frame->sheet->column;

	if (text_width(name) + text_width(label) + 1 + reserved > sheet_room(frame->sheet))
		return;
	sheet_add(frame->sheet, STYLE_CHOSEN, name);
	sheet_printf(frame->sheet, STYLE_PLAIN, " %s", label);
	add_hot_spot(frame, frame->size.rows - 1, first, key);
	sheet_add(frame->sheet, STYLE_PLAIN, "  ");
}

/* The way out and the way to help always fit. */
static void draw_hints(const struct frame *frame)
{
	const struct page *page = browser_page(frame->browser);
	size_t item;
	bool has_item = page->kind->item(page, &item);

	for (size_t table = 0; table < BINDING_TABLES; table++)
		for (const struct binding *it = bindings_of(page, table); it->key; it++)
			if (it->label && (has_item || !it->needs_item) &&
			    (it->key != INPUT_TAB || frame->browser->content->tab_count > 1))
				draw_hint(frame, it->key, it->label, strlen("  ? help  q quit"));
	draw_hint(frame, '?', "help", 0);
	draw_hint(frame, 'q', page->below ? "back" : "quit", 0);
}

static void draw_footer(const struct frame *frame)
{
	struct browser *browser = frame->browser;

	if (browser->prompt.question) {
		sheet_add(frame->sheet, STYLE_STRONG, browser->prompt.question);
		sheet_add(frame->sheet, STYLE_PLAIN, buffer_text(&browser->prompt.answer));
		sheet_add(frame->sheet, STYLE_CHOSEN, "_");
		sheet_add(frame->sheet, STYLE_FAINT, "   Enter keeps it, Esc clears it");
	} else if (browser->message) {
		sheet_clip(frame->sheet, STYLE_STRONG, browser->message, frame->sheet->width);
	} else {
		draw_hints(frame);
	}
	sheet_end_row(frame->sheet);
}

void browser_draw(struct browser *browser)
{
	struct screen_size size = screen_size();
	struct page *page = browser_page(browser);
	SCOPED(sheet) sheet = { size.columns };
	SCOPED(arena) arena = { 0 };
	SCOPED(buffer) status = { 0 };
	const struct frame frame = { browser, &sheet, size, &arena };

	screen_erase();
	browser->hot_spots.count = 0;
	if (size.rows < MIN_ROWS || size.columns < MIN_COLUMNS) {
		screen_show_status("Too small. q quits");
		return;
	}
	page->kind->draw(page, (struct pane){ PANE_TOP, size.rows - PANE_TOP - 1, size.columns },
			 &status);
	draw_tabs(&frame);
	draw_title(&frame, buffer_text(&status));
	draw_footer(&frame);
	screen_put(&sheet, 0, (struct placement){ 0 });
	screen_put(&sheet, 1, (struct placement){ 1 });
	screen_put(&sheet, 2, (struct placement){ size.rows - 1, .clears = true });
	screen_show();
}
