// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/line_page.h"

#include <inttypes.h>

#include "ui/c2c/code_page.h"
#include "ui/c2c/finding_text.h"
#include "ui/tui/browser.h"
#include "ui/tui/sheet_page.h"

struct opened_line {
	const struct findings *findings;
	size_t line;
	struct finding_extras extras;
};

static void paint(void *context, struct sheet *sheet)
{
	const struct opened_line *opened = context;

	finding_draw(sheet, opened->findings, opened->line, opened->extras);
}

static void open_code(const struct action *action)
{
	const struct opened_line *opened = action->page->context;

	browser_open(action->browser,
		     code_page_new(opened->findings, opened->line, action->item, action->key));
}

static void toggle(const struct action *action)
{
	struct opened_line *opened = action->page->context;

	*(action->key == 'n' ? &opened->extras.places : &opened->extras.full_names) ^= true;
	sheet_page_repaint(action->page);
}

static const struct binding bindings[] = {
	{ INPUT_ENTER, "source", "show the source around this access", open_code, true },
	{ 'a', "instructions", "show the instructions around this access", open_code, true },
	{ 'c', "callers", "show the callers of this access", open_code, true },
	{ 'n', "nodes", "show or hide the line's CPUs and NUMA nodes", toggle },
	{ 's', "full names", "show full names, or fit the screen", toggle },
	{ 0 },
};

struct page *line_page_new(const struct findings *findings, size_t line)
{
	const struct opened_line opened = {
		findings, line, { .picture = true, .latency = true, .interactive = true }
	};
	struct page *page = sheet_page_new(paint);

	page->title = arena_printf(&page->arena, "Line #%zu of %zu: the %u bytes at 0x%" PRIx64,
				   line + 1, findings->line_count, findings->line_size,
				   findings->lines[line].address);
	page->bindings = bindings;
	page->context = arena_copy(&page->arena, &opened, 1, sizeof(opened));
	return page;
}
