// SPDX-License-Identifier: GPL-2.0-only
#include "ui/tui/browser.h"

#include <errno.h>

#include "ui/format/escape.h"
#include "ui/format/glyph.h"
#include "ui/format/notes_text.h"
#include "ui/format/phrases.h"
#include "ui/terminal/stopwatch.h"
#include "ui/tui/screen.h"
#include "ui/tui/sheet_page.h"
#include "util/base/scoped.h"

enum {
	PANE_TOP = 2, /* below the tabs and the title */
	BINDING_TABLES = 3,
};

/* A part of the frame that a click turns into a key. */
struct click_area {
	unsigned row, first, end;
	int key;
};

struct prompt {
	const char *question; /* NULL while nothing is asked */
	struct buffer answer;
	void (*changed)(struct page *page, const char *text);
};

struct browser {
	const struct browser_content *content;
	struct page **stacks; /* the top page of each tab */
	size_t tab;
	struct prompt prompt;
	char *message;
	ARRAY(struct click_area) click_areas;
	uint64_t next_draw_ms; /* while a page is at work and no key comes */
	bool quitting;
};

enum {
	INPUT_FIRST_TAB = INPUT_WHEEL_DOWN + 1 /* and so on for the others */
};

static struct page *browser_page(const struct browser *browser)
{
	return browser->stacks[browser->tab];
}

/* The keys that work on every page. */
static const struct binding *global_bindings(void);

/* Those of the page, of its kind and of the browser, in that order of precedence. Never NULL. */
static const struct binding *bindings_of(const struct page *page, size_t table)
{
	static const struct binding none[] = { { 0 } };
	const struct binding *const tables[BINDING_TABLES] = { page->bindings, page->kind->bindings,
							       global_bindings() };

	return tables[table] ? tables[table] : none;
}

static const char *key_name(int key, struct arena *arena)
{
	if (key == INPUT_ENTER)
		return "Enter";
	if (key == INPUT_TAB)
		return "Tab";
	return key == INPUT_ESCAPE ? "Esc" : arena_printf(arena, "%c", key);
}

static size_t tab_count(const struct browser *browser)
{
	return browser->content->tab_count +
	       (browser->content->documents ? browser->content->documents->count : 0);
}

static const char *tab_title(const struct browser *browser, size_t tab)
{
	const struct browser_content *content = browser->content;

	return tab < content->tab_count ? content->tabs[tab] :
					  content->documents->titles[tab - content->tab_count];
}

static void paint_document(void *document, struct sheet *sheet)
{
	document_draw(document, sheet);
}

static struct page *open_tab(const struct browser_content *content, size_t tab)
{
	const struct document_list *documents = content->documents;

	if (tab < content->tab_count)
		return content->open_tab(content->context, tab);
	struct page *page = sheet_page_new(paint_document);

	page->title = "";
	page->context = (void *)documents->get(documents->context, tab - content->tab_count);
	return page;
}

static void browser_switch(struct browser *browser, size_t tab)
{
	if (tab >= tab_count(browser))
		return;
	browser->tab = tab;
	if (!browser->stacks[tab])
		browser->stacks[tab] = open_tab(browser->content, tab);
}

enum {
	MIN_ROWS = 7,
	MIN_COLUMNS = 30,
	WIDEST_TAB = 30,
};

struct browser_frame {
	struct browser *browser;
	struct sheet *sheet; /* gets the tabs, the title and the footer */
	struct screen_size size;
	struct arena *arena;
};

static void add_click_area(const struct browser_frame *frame, unsigned row, unsigned first, int key)
{
	ARRAY_PUSH(&frame->browser->click_areas,
		   (struct click_area){ row, first, frame->sheet->column, key });
}

/* With its brackets and the space after it. */
static unsigned tab_width(const struct browser_frame *frame, size_t tab)
{
	return MIN(text_width(tab_title(frame->browser, tab)), WIDEST_TAB) + 3;
}

/* Tabs drop out on the left if the current one would not fit. */
static size_t first_tab_shown(const struct browser_frame *frame, unsigned room)
{
	size_t first = frame->browser->tab;
	unsigned used = tab_width(frame, first);

	while (first && (used += tab_width(frame, first - 1)) <= room)
		first--;
	return first;
}

static void draw_tab(const struct browser_frame *frame, size_t tab)
{
	bool current = tab == frame->browser->tab;
	enum style style = current ? STYLE_CHOSEN : STYLE_PLAIN;
	unsigned first = frame->sheet->column;

	sheet_add(frame->sheet, style, current ? "[" : " ");
	sheet_clip(frame->sheet, style, tab_title(frame->browser, tab), WIDEST_TAB);
	sheet_add(frame->sheet, style, current ? "]" : " ");
	add_click_area(frame, 0, first, INPUT_FIRST_TAB + tab);
	sheet_add(frame->sheet, STYLE_PLAIN, " ");
}

static void draw_tabs(const struct browser_frame *frame)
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
	for (size_t tab = first_tab_shown(frame, end - sheet->column);
	     tab < tab_count(frame->browser); tab++) {
		if (tab > frame->browser->tab && sheet->column + tab_width(frame, tab) > end)
			break;
		draw_tab(frame, tab);
	}
	sheet_pad(sheet, end);
	sheet_add(sheet, warnings ? STYLE_CAUTION : STYLE_FAINT, count ? flag : "");
	add_click_area(frame, 0, end, 'w');
	sheet_end_row(sheet);
}

static void draw_title(const struct browser_frame *frame, const char *status)
{
	struct sheet *sheet = frame->sheet;
	unsigned status_width = MIN(text_width(status), sheet->width * 2 / 3);

	sheet_left(sheet, STYLE_PLAIN, browser_page(frame->browser)->title,
		   sheet->width - status_width - 1);
	sheet_right(sheet, STYLE_STRONG, status, status_width + 1);
	sheet_end_row(sheet);
}

static void draw_hint(const struct browser_frame *frame, int key, const char *label,
		      unsigned reserved)
{
	const char *name = key_name(key, frame->arena);
	unsigned first = frame->sheet->column;

	if (text_width(name) + text_width(label) + 1 + reserved > sheet_room(frame->sheet))
		return;
	sheet_add(frame->sheet, STYLE_CHOSEN, name);
	sheet_printf(frame->sheet, STYLE_PLAIN, " %s", label);
	add_click_area(frame, frame->size.rows - 1, first, key);
	sheet_add(frame->sheet, STYLE_PLAIN, "  ");
}

/* Lists keys while they fit, and keeps room for "? help" and "q quit" at the end. */
static void draw_hints(const struct browser_frame *frame)
{
	const struct page *page = browser_page(frame->browser);
	size_t item;
	bool has_item = page->kind->item(page, &item);

	for (size_t table = 0; table < BINDING_TABLES; table++)
		for (const struct binding *it = bindings_of(page, table); it->key; it++)
			if (it->label && (has_item || !it->needs_item) &&
			    (it->key != INPUT_TAB || tab_count(frame->browser) > 1))
				draw_hint(frame, it->key, it->label, strlen("  ? help  q quit"));
	draw_hint(frame, '?', "help", 0);
	draw_hint(frame, 'q', page->below ? "back" : "quit", 0);
}

static void draw_footer(const struct browser_frame *frame)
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

static void browser_draw(struct browser *browser)
{
	struct screen_size size = screen_size();
	struct page *page = browser_page(browser);
	SCOPED(sheet) sheet = { size.columns };
	SCOPED(arena) arena = { 0 };
	SCOPED(buffer) status = { 0 };
	const struct browser_frame frame = { browser, &sheet, size, &arena };

	screen_erase();
	browser->click_areas.count = 0;
	if (size.rows < MIN_ROWS || size.columns < MIN_COLUMNS) {
		screen_show_status("Too small. q quits");
		return;
	}
	page->kind->draw(page, (struct pane){ PANE_TOP, size.rows - PANE_TOP - 1, size.columns },
			 &status);
	draw_tabs(&frame);
	draw_title(&frame, buffer_text(&status));
	draw_footer(&frame);
	screen_put(&sheet, 0, (struct screen_place){ 0 });
	screen_put(&sheet, 1, (struct screen_place){ 1 });
	screen_put(&sheet, 2, (struct screen_place){ size.rows - 1, .clears = true });
	screen_show();
}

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

/* Opens the page with this title, or closes it if it is on top already. */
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
	size_t count = tab_count(action->browser);

	browser_switch(action->browser,
		       (action->browser->tab + (action->key == INPUT_TAB ? 1 : count - 1)) % count);
}

static void leave(const struct action *action)
{
	action->browser->quitting =
		action->key == 'Q' || (action->key == 'q' && !action->page->below);
	browser_back(action->browser);
}

static const struct binding *global_bindings(void)
{
	static const struct binding bindings[] = {
		{ INPUT_TAB, "next view",
		  "go to the next view; Shift-Tab goes back, 1 to 9 go straight to one",
		  cycle_tabs },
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

	return bindings;
}

enum {
	BUSY_REDRAW_MS = 100
};

static void add_character(struct buffer *text, uint32_t code)
{
	unsigned more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	buffer_add_u8(text, (more ? 0xff80 >> more : 0) | code >> 6 * more);
	while (more--)
		buffer_add_u8(text, 0x80 | (code >> 6 * more & 0x3f));
}

static void remove_character(struct buffer *text)
{
	while (text->size && (text->bytes[--text->size] & 0xc0) == 0x80)
		;
}

/* False for a key that is not for the prompt, such as an arrow. */
static bool edit_answer(struct browser *browser, int key)
{
	struct prompt *prompt = &browser->prompt;

	if (key == INPUT_ENTER || key == INPUT_ESCAPE)
		prompt->question = NULL;
	if (key == INPUT_ENTER)
		return true;
	if (key == INPUT_ESCAPE)
		prompt->answer.size = 0;
	else if (key == INPUT_BACKSPACE)
		remove_character(&prompt->answer);
	else if (key < INPUT_NONE && !acts_on_terminal(key))
		add_character(&prompt->answer, key);
	else
		return false;
	prompt->changed(browser_page(browser), buffer_text(&prompt->answer));
	return true;
}

static bool act_on(struct browser *browser, int key)
{
	struct action action = { browser, browser_page(browser), key };
	bool has_item = action.page->kind->item(action.page, &action.item);

	for (size_t table = 0; table < BINDING_TABLES; table++) {
		for (const struct binding *it = bindings_of(action.page, table); it->key; it++) {
			if (it->key == key && (has_item || !it->needs_item)) {
				it->act(&action);
				return true;
			}
		}
	}
	return false;
}

static int movement_of(int key)
{
	static const int aliases[][2] = {
		{ 'j', INPUT_DOWN }, { 'k', INPUT_UP },	       { 'g', INPUT_HOME },
		{ 'G', INPUT_END },  { ' ', INPUT_PAGE_DOWN },
	};

	for (size_t i = 0; i < COUNT_OF(aliases); i++)
		if (aliases[i][0] == key)
			return aliases[i][1];
	return key;
}

static int clicked_key(struct browser *browser, struct key_event click)
{
	struct page *page = browser_page(browser);

	ARRAY_FOR_EACH(spot, &browser->click_areas)
		if (click.row == spot->row && click.column >= spot->first &&
		    click.column < spot->end)
			return spot->key;
	if (click.row < PANE_TOP || click.row + 1 >= screen_size().rows)
		return INPUT_NONE;
	click.row -= PANE_TOP;
	page->opens = false;
	page->kind->move(page, click);
	return page->opens ? INPUT_ENTER : INPUT_NONE;
}

static void handle(struct browser *browser, struct key_event input)
{
	struct page *page = browser_page(browser);

	browser->next_draw_ms = 0;
	free(browser->message);
	browser->message = NULL;
	if (browser->prompt.question && edit_answer(browser, input.key))
		return;
	browser->prompt.question = NULL;
	int key = input.key == INPUT_CLICK ? clicked_key(browser, input) : input.key;

	if (key >= '1' && key <= '9')
		browser_switch(browser, key - '1');
	else if (key >= INPUT_FIRST_TAB)
		browser_switch(browser, key - INPUT_FIRST_TAB);
	else if (!act_on(browser, key))
		page->kind->move(page, (struct key_event){ movement_of(key) });
}

/* False if the terminal is gone. */
static bool draw_and_handle_key(struct browser *browser, struct progress_bar *bar)
{
	struct page *page = browser_page(browser);
	bool busy = page->kind->work && page->kind->work(page);

	if (!busy || stopwatch_ms() >= browser->next_draw_ms) {
		browser_draw(browser);
		browser->next_draw_ms = stopwatch_ms() + BUSY_REDRAW_MS;
	}
	struct key_event input = screen_read(!busy);

	progress_bar_redirect(bar, screen_show_status);
	if (input.key == INPUT_BELL)
		screen_ring();
	else if (input.key != INPUT_NONE)
		handle(browser, input);
	return input.key != INPUT_CLOSED;
}

static void browser_fini(struct browser *browser)
{
	for (browser->tab = 0; browser->tab < tab_count(browser); browser->tab++) {
		while (browser_page(browser) && browser_page(browser)->below)
			browser_back(browser);
		if (browser_page(browser))
			page_free(browser_page(browser));
	}
	free(browser->stacks);
	free(browser->message);
	buffer_fini(&browser->prompt.answer);
	ARRAY_FREE(&browser->click_areas);
}

void browser_open(struct browser *browser, struct page *page)
{
	page->below = browser_page(browser);
	browser->stacks[browser->tab] = page;
}

void browser_back(struct browser *browser)
{
	struct page *page = browser_page(browser);

	if (!page->below)
		return;
	browser->stacks[browser->tab] = page->below;
	page_free(page);
}

void browser_say(struct browser *browser, const char *format, ...)
{
	va_list args;

	free(browser->message);
	va_start(args, format);
	browser->message = xvasprintf(format, args);
	va_end(args);
}

void browser_ask(struct browser *browser, const char *question,
		 void (*changed)(struct page *page, const char *text))
{
	browser->prompt.question = question;
	browser->prompt.answer.size = 0;
	browser->prompt.changed = changed;
}

bool browser_run(const struct browser_content *content, struct progress_bar *bar, struct error *err)
{
	struct browser browser = { content };
	bool connected = true;

	progress_bar_fini(bar);
	if (!screen_open(err))
		return false;
	browser.stacks = xcalloc(tab_count(&browser), sizeof(*browser.stacks));
	screen_show_status(" Looking up names...");
	progress_bar_redirect(bar, screen_show_status);
	browser_switch(&browser, content->first_tab);
	while (connected && !browser.quitting)
		connected = draw_and_handle_key(&browser, bar);
	progress_bar_fini(bar);
	screen_close();
	browser_fini(&browser);
	return connected || error_set(err, "the terminal was closed");
}
