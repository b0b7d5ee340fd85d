// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/findings_browser.h"

#include "ui/c2c/counter_table.h"
#include "ui/c2c/finding_text.h"
#include "ui/c2c/history_text.h"
#include "ui/c2c/line_page.h"
#include "ui/c2c/matrix_text.h"
#include "ui/c2c/pair_text.h"
#include "ui/c2c/queries.h"
#include "ui/c2c/view_tables.h"
#include "ui/c2c/words.h"
#include "ui/tui/browser.h"
#include "ui/tui/sheet_page.h"
#include "ui/tui/table_page.h"
#include "util/base/scoped.h"

enum tab {
	TAB_FINDINGS,
	TAB_FUNCTIONS,
	TAB_MATRIX,
	TAB_TIMELINE,
	TAB_COUNTERS,
};

/* The context of each tab's first page. */
struct views {
	const struct findings *findings;
	const struct patch_query *patches;
	struct line_names *names;
	struct arena *arena;
	struct function_pairs pairs;
	size_t pair; /* the one that is opened */
	enum matrix_axis axis;
	struct contention_matrix *matrices[AXIS_NODE + 1];
	const struct contention_history *history;
};

static void open_line(const struct action *action)
{
	const struct views *views = action->page->context;

	browser_open(action->browser, line_page_new(views->findings, views->patches, action->item));
}

static const struct binding line_bindings[] = {
	{ INPUT_ENTER, "open", "open this cache line; so does d", open_line, true },
	{ 'd', NULL, NULL, open_line, true },
	{ 0 },
};

static void open_finding(const struct action *action)
{
	const struct views *views = action->page->context;

	browser_open(action->browser, line_page_new(views->findings, views->patches,
						    views->findings->list[action->item].lines[0]));
}

static enum style finding_style(void *context, size_t row, size_t column)
{
	const struct views *views = context;

	if (column == LINE_COLUMN_VERDICT || column == LINE_COLUMN_SHARE)
		return verdict_words(views->findings->list[row].total->verdict)->style;
	return column == LINE_COLUMN_DATA ? STYLE_DATA : STYLE_PLAIN;
}

static void preview_finding(void *context, size_t row, struct sheet *sheet)
{
	const struct findings *findings = ((const struct views *)context)->findings;

	finding_draw(sheet, findings, findings->list[row].lines[0],
		     (struct finding_extras){ .picture = true, .interactive = true });
}

static void fill_findings(struct page *page, struct views *views)
{
	static const struct binding bindings[] = {
		{ INPUT_ENTER, "open", "open this finding; so does d", open_finding, true },
		{ 'd', NULL, NULL, open_finding, true },
		{ 0 },
	};
	const struct findings *findings = views->findings;

	page->title = words_overview(views->arena, findings);
	page->bindings = bindings;
	table_page_fill(page,
			(struct table_content){ finding_table(views->names, views->arena),
						findings->doubts ? findings->why_inconclusive :
								   findings->why_empty,
						finding_style, preview_finding });
}

static void fill_counters(struct page *page, struct views *views)
{
	page->title = "perf's counters for each line, in samples";
	table_page_fill(page, (struct table_content){ counter_table(views->findings, views->arena),
						      views->findings->why_empty });
}

static void paint_pair(void *context, struct sheet *sheet)
{
	const struct views *views = context;

	pair_draw(sheet, &views->pairs.items[views->pair], views->names);
}

static void preview_pair(void *context, size_t row, struct sheet *sheet)
{
	((struct views *)context)->pair = row;
	paint_pair(context, sheet);
}

static void open_pair(const struct action *action)
{
	struct page *page = sheet_page_new(paint_pair);

	page->title = "The cache lines of one pair of functions";
	page->bindings = line_bindings;
	page->context = action->page->context;
	((struct views *)page->context)->pair = action->item;
	browser_open(action->browser, page);
}

static void fill_pairs(struct page *page, struct views *views)
{
	static const struct binding bindings[] = {
		{ INPUT_ENTER, "lines", "list the cache lines of this pair; so does d", open_pair,
		  true },
		{ 'd', NULL, NULL, open_pair, true },
		{ 0 },
	};

	views->pairs = views->findings->queries->pairs(views->findings->context, views->arena);
	page->title = "Functions that write a line, and those in other threads that use it";
	page->bindings = bindings;
	table_page_fill(page, (struct table_content){ pair_table(&views->pairs),
						      "No pair of functions was seen to contend.",
						      .preview = preview_pair });
}

static void paint_matrix(void *context, struct sheet *sheet)
{
	struct views *views = context;
	struct contention_matrix **matrix = &views->matrices[views->axis];

	if (!*matrix) {
		*matrix = ARENA_NEW(views->arena, struct contention_matrix, 1);
		**matrix = views->findings->queries->matrix(views->findings->context, views->axis,
							    views->arena);
	}
	matrix_draw(sheet, *matrix, views->axis);
}

static void next_axis(const struct action *action)
{
	struct views *views = action->page->context;

	views->axis = (views->axis + 1) % COUNT_OF(views->matrices);
	sheet_page_restart(action->page);
}

static void fill_matrix(struct page *page, struct views *views UNUSED)
{
	static const struct binding bindings[] = {
		{ 'n', "threads/CPUs/nodes", "switch between threads, CPUs and NUMA nodes",
		  next_axis },
		{ 0 },
	};

	page->title = "Who takes cache lines from whom";
	page->bindings = bindings;
}

static void paint_history(void *context, struct sheet *sheet)
{
	const struct views *views = context;

	history_draw(sheet, views->history, views->names);
}

static void fill_history(struct page *page, struct views *views)
{
	page->title = "Contention over time";
	views->history = views->findings->queries->history(views->findings->context, views->arena);
}

static struct page *open_tab(void *context, size_t tab)
{
	static const struct {
		void (*fill)(struct page *page, struct views *views);
		sheet_painter *paint; /* NULL for a table */
	} tabs[] = {
		[TAB_FINDINGS] = { fill_findings },
		[TAB_FUNCTIONS] = { fill_pairs },
		[TAB_MATRIX] = { fill_matrix, paint_matrix },
		[TAB_TIMELINE] = { fill_history, paint_history },
		[TAB_COUNTERS] = { fill_counters },
	};
	struct page *page = tabs[tab].paint ? sheet_page_new(tabs[tab].paint) : table_page_new();

	page->context = context;
	page->bindings = line_bindings;
	tabs[tab].fill(page, context);
	return page;
}

static void explain(struct sheet *sheet)
{
	sheet_wrap(sheet, STYLE_PLAIN, words_introduction);
	for (enum verdict verdict = VERDICT_FALSE_SHARING; verdict <= VERDICT_UNCLEAR; verdict++) {
		const struct verdict_words *words = verdict_words(verdict);

		sheet_left(sheet, words->style, words->label, 16);
		sheet_wrap(sheet, STYLE_PLAIN, words->meaning);
	}
}

bool findings_browse(const struct findings *findings, const struct patch_query *patches,
		     const struct document_list *documents, enum findings_view view,
		     struct progress_bar *bar, struct error *err)
{
	static const char *const titles[] = { "Findings", "Functions", "Matrix", "Timeline",
					      "Counters" };
	static const enum tab tab_of[] = {
		[VIEW_FUNCTIONS] = TAB_FUNCTIONS, [VIEW_THREADS] = TAB_MATRIX,
		[VIEW_CPUS] = TAB_MATRIX,	  [VIEW_NODES] = TAB_MATRIX,
		[VIEW_TIMELINE] = TAB_TIMELINE,	  [VIEW_COUNTERS] = TAB_COUNTERS,
	};
	SCOPED(line_names) names = { findings };
	SCOPED(arena) arena = { 0 };
	struct views views = { findings, patches, &names, &arena, .axis = view_axis(view) };
	const struct browser_content content = {
		titles,	 COUNT_OF(titles), tab_of[view], open_tab,
		explain, findings->notes,  &views,	 documents,
	};

	/* The first question costs a pass over the recording, which no key should wait for. */
	if (findings->line_count)
		findings_latency(findings, 0);
	return browser_run(&content, bar, err);
}
