// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/line_page.h"

#include <inttypes.h>

#include "ui/c2c/code_page.h"
#include "ui/c2c/finding_text.h"
#include "ui/fix/lines_text.h"
#include "ui/tui/browser.h"
#include "ui/tui/sheet_page.h"

struct opened_line {
	const struct findings *findings;
	const struct patch_query *patches;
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

static void paint_patch(void *context, struct sheet *sheet)
{
	const struct shown_patch *patch = context;

	sheet_paragraph(sheet, 0, STYLE_PLAIN, patch->remarks);
	sheet_end_row(sheet);
	if (patch->diff)
		lines_draw(sheet, 0, patch->diff);
}

static void open_patch(const struct action *action)
{
	static const struct binding no_bindings[] = { { 0 } };
	const struct opened_line *opened = action->page->context;
	size_t number = opened->findings->lines[opened->line].finding;

	if (!number)
		return;
	struct page *page = sheet_page_new(paint_patch);
	struct shown_patch patch = {
		.remarks = "For a patch, record the program and run 'memprof c2c fix'."
	};

	if (opened->patches)
		patch = opened->patches->ask(opened->patches->context, number - 1, &page->arena);
	page->title = arena_printf(&page->arena, "The patch for finding #%zu", number);
	page->bindings = no_bindings;
	page->context = arena_copy(&page->arena, &patch, 1, sizeof(patch));
	browser_open(action->browser, page);
}

static void toggle(const struct action *action)
{
	struct opened_line *opened = action->page->context;

	*(action->key == 'n' ? &opened->extras.places : &opened->extras.full_names) ^= true;
	sheet_page_repaint(action->page);
}

static size_t place_in(const struct finding *finding, size_t line)
{
	size_t place = 0;

	while (finding->lines[place] != line)
		place++;
	return place;
}

static const char *title_of(const struct opened_line *opened, struct arena *arena)
{
	const struct findings *findings = opened->findings;
	const struct finding *finding = findings_of_line(findings, opened->line);
	const char *bytes = arena_printf(arena, "%u bytes at 0x%" PRIx64, findings->line_size,
					 findings->lines[opened->line].address);

	if (!finding)
		return arena_printf(arena, "No finding: the %s", bytes);
	if (finding->line_count == 1)
		return arena_printf(arena, "Finding #%zu of %zu: the %s", finding->total->finding,
				    findings->finding_count, bytes);
	return arena_printf(arena, "Finding #%zu of %zu, line %zu of %zu: the %s",
			    finding->total->finding, findings->finding_count,
			    place_in(finding, opened->line) + 1, finding->line_count, bytes);
}

static void step_to_line(const struct action *action)
{
	struct opened_line *opened = action->page->context;
	const struct finding *finding = findings_of_line(opened->findings, opened->line);

	if (!finding)
		return;
	size_t step = action->key == ']' ? 1 : finding->line_count - 1;

	opened->line =
		finding->lines[(place_in(finding, opened->line) + step) % finding->line_count];
	action->page->title = title_of(opened, &action->page->arena);
	sheet_page_restart(action->page);
}

static const struct binding bindings[] = {
	{ INPUT_ENTER, "source", "show the source around this access", open_code, true },
	{ 'p', "patch", "show the patch that c2c fix would print", open_patch },
	{ 'a', "instructions", "show the instructions around this access", open_code, true },
	{ 'c', "callers", "show the callers of this access", open_code, true },
	{ 'n', "nodes", "show or hide the line's CPUs and NUMA nodes", toggle },
	{ 's', "full names", "show full names, or fit the screen", toggle },
	{ ']', NULL, "show the finding's next cache line; [ shows the one before", step_to_line },
	{ '[', NULL, NULL, step_to_line },
	{ 0 },
};

struct page *line_page_new(const struct findings *findings, const struct patch_query *patches,
			   size_t line)
{
	const struct opened_line opened = {
		findings, patches, line, { .picture = true, .latency = true, .interactive = true }
	};
	struct page *page = sheet_page_new(paint);

	page->title = title_of(&opened, &page->arena);
	page->bindings = bindings;
	page->context = arena_copy(&page->arena, &opened, 1, sizeof(opened));
	return page;
}
