// SPDX-License-Identifier: GPL-2.0-only
#include "ui/tui/browser_state.h"

#include <errno.h>

#include "ui/format/notes_text.h"
#include "ui/tui/sheet_page.h"
#include "util/base/scoped.h"

enum {
	KEY_COLUMN = 16,
	MAX_SAVED_FILES = 1000,
};

struct help {
	const struct browser_content *content;
	const struct page *about;
};

static void draw_key(struct sheet *sheet, const char *name, const char *help)
{
	sheet_left(sheet, STYLE_STRONG, name, KEY_COLUMN);
	sheet_wrap(sheet, STYLE_PLAIN, help);
}

static void paint_help(void *context, struct sheet *sheet)
{
	const struct help *help = context;
	SCOPED(arena) arena = { 0 };

	for (size_t table = 0; table < BINDING_TABLES; table++)
		for (const struct binding *it = bindings_of(help->about, table); it->key; it++)
			if (it->help)
				draw_key(sheet, key_name(it->key, &arena), it->help);
	draw_key(sheet, "arrows j k", "move, and scroll sideways; so does the wheel");
	draw_key(sheet, "PgUp PgDn", "move by a screen");
	draw_key(sheet, "Home End g G", "go to the start or the end");
	draw_key(sheet, "click", "choose a row, tab or key; a second click opens the row");
	sheet_end_row(sheet);
	if (help->content->explain)
		help->content->explain(sheet);
}

static void paint_notes(void *context, struct sheet *sheet)
{
	const struct notes *notes = ((const struct help *)context)->content->notes;

	notes_draw(sheet, notes, NOTE_WARNING);
	notes_draw(sheet, notes, NOTE_REMARK);
	if (!sheet->rows.count)
		sheet_wrap(sheet, STYLE_PLAIN, "There are no warnings.");
}

/* The key that opened it closes it. */
static void toggle_page(const struct action *action, const char *title, sheet_painter *paint)
{
	const struct help help = { action->browser->content, action->page };

	if (action->page->title == title) {
		browser_back(action->browser);
		return;
	}
	struct page *page = sheet_page_new(paint);

	page->title = title;
	page->context = arena_copy(&page->arena, &help, 1, sizeof(help));
	browser_open(action->browser, page);
}

static void show_help(const struct action *action)
{
	toggle_page(action, "Help", paint_help);
}

static void show_notes(const struct action *action)
{
	toggle_page(action, "Warnings and notes", paint_notes);
}

static FILE *create_unused(char *name, size_t size)
{
	for (unsigned number = 1;; number++) {
		snprintf(name, size, "memprof-view-%u.txt", number);
		FILE *file = fopen(name, "wxe");

		if (file || errno != EEXIST || number == MAX_SAVED_FILES)
			return file;
	}
}

static void save(const struct action *action)
{
	char name[32];
	const struct printer printer = { create_unused(name, sizeof(name)) };

	if (!printer.out) {
		browser_say(action->browser, "Cannot create %s: %s", name, strerror(errno));
		return;
	}
	action->page->kind->print(action->page, &printer);
	bool failed = ferror(printer.out);

	if (fclose(printer.out) || failed)
		browser_say(action->browser, "Cannot write %s: %s", name, strerror(errno));
	else
		browser_say(action->browser, "Saved to %s", name);
}

static void cycle_tabs(const struct action *action)
{
	size_t count = action->browser->content->tab_count;

	browser_switch(action->browser,
		       (action->browser->tab + (action->key == INPUT_TAB ? 1 : count - 1)) % count);
}

static void leave(const struct action *action)
{
	action->browser->quitting =
		action->key == 'Q' || (action->key == 'q' && !action->page->below);
	browser_back(action->browser);
}

const struct binding browser_bindings[] = {
	{ INPUT_TAB, "next view",
	  "go to the next view; Shift-Tab goes back, 1 to 9 go straight to one", cycle_tabs },
	{ INPUT_BACK_TAB, NULL, NULL, cycle_tabs },
	{ 'w', NULL, "show the recording's warnings and notes", show_notes },
	{ 'P', "save", "save this view to a new text file in the current folder", save },
	{ '?', NULL, NULL, show_help },
	{ 'h', NULL, NULL, show_help },
	{ INPUT_HELP, NULL, NULL, show_help },
	{ INPUT_ESCAPE, NULL, "go back", leave },
	{ INPUT_BACKSPACE, NULL, NULL, leave },
	{ 'q', NULL, "go back, or quit from the first page; Q quits from any", leave },
	{ 'Q', NULL, NULL, leave },
	{ 0 },
};

const struct binding *bindings_of(const struct page *page, size_t table)
{
	static const struct binding none[] = { { 0 } };
	const struct binding *const tables[BINDING_TABLES] = { page->bindings, page->kind->bindings,
							       browser_bindings };

	return tables[table] ? tables[table] : none;
}

const char *key_name(int key, struct arena *arena)
{
	if (key == INPUT_ENTER)
		return "Enter";
	if (key == INPUT_TAB)
		return "Tab";
	return key == INPUT_ESCAPE ? "Esc" : arena_printf(arena, "%c", key);
}
