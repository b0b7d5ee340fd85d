// SPDX-License-Identifier: GPL-2.0-only
#include "ui/tui/browser_state.h"

#include "ui/format/escape.h"
#include "ui/terminal/stopwatch.h"
#include "ui/tui/screen.h"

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

static int clicked_key(struct browser *browser, struct input click)
{
	struct page *page = browser_page(browser);

	ARRAY_FOR_EACH(spot, &browser->hot_spots)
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

static void handle(struct browser *browser, struct input input)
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
		page->kind->move(page, (struct input){ movement_of(key) });
}

/* False if the terminal is gone. */
static bool take_turn(struct browser *browser, struct progress_bar *bar)
{
	struct page *page = browser_page(browser);
	bool busy = page->kind->work && page->kind->work(page);

	if (!busy || stopwatch_ms() >= browser->next_draw_ms) {
		browser_draw(browser);
		browser->next_draw_ms = stopwatch_ms() + BUSY_REDRAW_MS;
	}
	struct input input = screen_read(!busy);

	progress_bar_redirect(bar, screen_show_status);
	if (input.key == INPUT_BELL)
		screen_ring();
	else if (input.key != INPUT_NONE)
		handle(browser, input);
	return input.key != INPUT_CLOSED;
}

static void browser_fini(struct browser *browser)
{
	for (browser->tab = 0; browser->tab < browser->content->tab_count; browser->tab++) {
		while (browser_page(browser) && browser_page(browser)->below)
			browser_back(browser);
		if (browser_page(browser))
			page_free(browser_page(browser));
	}
	free(browser->stacks);
	free(browser->message);
	buffer_fini(&browser->prompt.answer);
	ARRAY_FREE(&browser->hot_spots);
}

void browser_switch(struct browser *browser, size_t tab)
{
	if (tab >= browser->content->tab_count)
		return;
	browser->tab = tab;
	if (!browser->stacks[tab])
		browser->stacks[tab] = browser->content->open_tab(browser->content->context, tab);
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
	browser.stacks = xcalloc(content->tab_count, sizeof(*browser.stacks));
	screen_show_status(" Looking up names...");
	progress_bar_redirect(bar, screen_show_status);
	browser_switch(&browser, content->first_tab);
	while (connected && !browser.quitting)
		connected = take_turn(&browser, bar);
	progress_bar_fini(bar);
	screen_close();
	browser_fini(&browser);
	return connected || error_set(err, "the terminal was closed");
}
