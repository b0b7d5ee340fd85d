// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/code_page.h"

#include <inttypes.h>

#include "ui/c2c/excerpt_text.h"
#include "ui/c2c/queries.h"
#include "ui/c2c/words.h"
#include "ui/format/callers_text.h"
#include "ui/tui/sheet_page.h"
#include "util/base/scoped.h"

struct code {
	const struct findings *findings;
	size_t line, position;
	const struct line_access *access;
	int part; /* the key that shows it */
	const struct caller *callers; /* kept, because folds name callers by address */
	struct caller_folds folds;
	struct page *page;
};

static void draw_counts(struct sheet *sheet, const struct line_access *access)
{
	SCOPED(arena) arena = { 0 };

	sheet_printf(sheet, STYLE_PLAIN, "At these bytes: %s, %s",
		     words_count(&arena, access->loads, "load"),
		     words_count(&arena, access->stores, "store"));
	if (access->locked)
		sheet_printf(sheet, STYLE_PLAIN, ", %" PRIu64 " locked", access->locked);
	if (access->contended)
		sheet_printf(sheet, STYLE_PLAIN, ", %" PRIu64 " contended", access->contended);
	sheet_end_row(sheet);
}

static void draw_heading(struct sheet *sheet, const struct line_access *access)
{
	SCOPED(arena) arena = { 0 };
	struct code_words code = words_code(&arena, access);

	sheet_wrap(sheet, STYLE_STRONG, code.function);
	if (code.library_function) {
		sheet_add(sheet, STYLE_FAINT, "via ");
		sheet_wrap(sheet, STYLE_PLAIN, code.library_function);
	} else if (access->symbol && strcmp(access->symbol, code.function) != 0) {
		sheet_add(sheet, STYLE_FAINT, "inlined into ");
		sheet_wrap(sheet, STYLE_PLAIN, access->symbol);
	}
	draw_counts(sheet, access);
	sheet_end_row(sheet);
}

static void draw_callers(struct code *code, struct sheet *sheet)
{
	if (!code->callers)
		code->callers = findings_callers(code->findings, code->line, code->position,
						 &code->page->arena);
	if (code->callers && code->callers->caller_count) {
		sheet_wrap(sheet, STYLE_STRONG, "Callers");
		callers_draw(sheet, 0, code->callers, &code->folds);
	} else {
		sheet_wrap(
			sheet, STYLE_PLAIN,
			code->findings->has_call_chains ?
				"No callers were recorded. Build with -fno-omit-frame-pointer to get them." :
				"The recording has no call chains: record with -g.");
	}
}

/* Without source, the instructions are the next best thing. */
static void draw_excerpts(const struct code *code, struct sheet *sheet)
{
	const struct findings *findings = code->findings;
	SCOPED(arena) arena = { 0 };
	struct excerpt excerpt = { 0 };

	if (code->part != 'a') {
		excerpt = findings->queries->source(findings->context, code->line, code->position,
						    &arena);
		excerpt_draw(sheet, &excerpt, EXCERPT_SOURCE);
		sheet_end_row(sheet);
	}
	if (excerpt.row_count)
		return;
	excerpt =
		findings->queries->assembly(findings->context, code->line, code->position, &arena);
	excerpt_draw(sheet, &excerpt, EXCERPT_INSTRUCTIONS);
}

static void paint(void *context, struct sheet *sheet)
{
	struct code *code = context;

	draw_heading(sheet, code->access);
	if (code->part == 'c')
		draw_callers(code, sheet);
	else
		draw_excerpts(code, sheet);
}

static void fold(const struct action *action)
{
	caller_folds_flip(&((struct code *)action->page->context)->folds, action->item);
	sheet_page_repaint(action->page);
}

static void switch_part(const struct action *action);

static const struct binding bindings[] = {
	{ INPUT_ENTER, "fold", "fold or unfold the callers of this caller", fold, true },
	{ 'o', "source", "show the source around the access", switch_part },
	{ 'a', "instructions", "show the instructions around the access", switch_part },
	{ 'c', "callers", "show the callers of the access", switch_part },
	{ 0 },
};

static void show_part(struct page *page, int key)
{
	((struct code *)page->context)->part = key;
	page->bindings = key == 'c' ? bindings : bindings + 1;
	sheet_page_restart(page);
}

static void switch_part(const struct action *action)
{
	show_part(action->page, action->key);
}

static void release(void *context)
{
	caller_folds_fini(&((struct code *)context)->folds);
}

struct page *code_page_new(const struct findings *findings, size_t line, size_t access, int key)
{
	struct page *page = sheet_page_new(paint);
	struct code *code = ARENA_NEW(&page->arena, struct code, 1);
	struct line_detail detail = { 0 };

	findings->queries->detail(findings->context, line, &page->arena, &detail);
	*code = (struct code){ findings, line, access, &detail.accesses[access], .page = page };
	page->title = arena_printf(
		&page->arena, "Line #%zu > byte %u%s%s", line + 1, code->access->offset,
		code->access->data ? ", " : "",
		code->access->data ? words_short_name(&page->arena, code->access->data, 48) : "");
	page->context = code;
	page->release = release;
	show_part(page, key);
	return page;
}
