// SPDX-License-Identifier: GPL-2.0-only
#include "ui/mem/mem_browser.h"

#include "ui/format/callers_text.h"
#include "ui/format/cell.h"
#include "ui/format/phrases.h"
#include "ui/mem/histogram.h"
#include "ui/tui/browser.h"
#include "ui/tui/sheet_page.h"
#include "ui/tui/table_page.h"
#include "util/base/scoped.h"

enum {
	TITLE_COLUMN = 24
};

/* A section of a view, or one row of it. */
struct place {
	struct mem_view *view;
	size_t section, row;
	const struct caller *callers;
	struct caller_folds folds;
};

static struct page *section_page_new(struct mem_view *view, size_t section);

static const struct mem_section *section_of(const struct place *place)
{
	return &place->view->sections[place->section];
}

static void release_view(void *context)
{
	struct mem_view *view = ((struct place *)context)->view;

	view->release(view);
}

static void release_folds(void *context)
{
	caller_folds_fini(&((struct place *)context)->folds);
}

/* A zoom can leave other events without samples, and so without a section. */
static size_t find_section(const struct mem_view *view, const char *title)
{
	size_t i = 0;

	while (i < view->section_count && strcmp(view->sections[i].table.title, title) != 0)
		i++;
	return i;
}

static void zoom(const struct action *action)
{
	static const char keys[] = {
		[ZOOM_THREAD] = 't', [ZOOM_OBJECT] = 'd', [ZOOM_SYMBOL] = 'f', [ZOOM_LEVEL] = 'l', 0
	};
	const struct place *place = action->page->context;
	struct error err = { 0 };
	struct mem_view *view = place->view->zoom(place->view, place->section, action->item,
						  strchr(keys, action->key) - keys, &err);

	if (!view) {
		browser_say(action->browser, "Cannot zoom: %s", err.text);
		return;
	}
	size_t section = find_section(view, section_of(place)->table.title);

	if (section == view->section_count) {
		view->release(view);
		browser_say(action->browser, "Cannot zoom: no samples are left");
		return;
	}
	struct page *page = section_page_new(view, section);

	page->release = release_view;
	browser_open(action->browser, page);
}

static void paint_histogram(void *context, struct sheet *sheet)
{
	histogram_draw(sheet, section_of(context));
}

static void preview_histogram(void *context, size_t row UNUSED, struct sheet *sheet)
{
	paint_histogram(context, sheet);
}

static void open_histogram(const struct action *action)
{
	struct page *page = sheet_page_new(paint_histogram);

	page->title = action->page->title;
	page->context = action->page->context;
	browser_open(action->browser, page);
}

static void paint_row(void *context, struct sheet *sheet)
{
	struct place *place = context;
	const struct table *table = &section_of(place)->table;
	SCOPED(arena) arena = { 0 };

	for (size_t i = 0; i < table->column_count; i++) {
		const struct column *column = &table->columns[i];

		sheet_left(sheet, STYLE_STRONG,
			   column->group ?
				   arena_printf(&arena, "%s %s", column->group, column->title) :
				   column->title,
			   MIN(TITLE_COLUMN, sheet->width / 2));
		sheet_wrap(sheet, STYLE_PLAIN,
			   cell_format(table->cell(table, place->row, i, &arena), &arena));
	}
	if (!place->callers || !place->callers->caller_count)
		return;
	sheet_end_row(sheet);
	sheet_wrap(sheet, STYLE_STRONG, "Callers");
	callers_draw(sheet, 0, place->callers, &place->folds);
}

static void fold(const struct action *action)
{
	caller_folds_flip(&((struct place *)action->page->context)->folds, action->item);
	sheet_page_repaint(action->page);
}

static void open_row(const struct action *action)
{
	static const struct binding bindings[] = {
		{ INPUT_ENTER, "fold", "fold or unfold the callers of this caller", fold, true },
		{ 0 },
	};
	struct page *page = sheet_page_new(paint_row);
	struct place *place = arena_copy(&page->arena, action->page->context, 1, sizeof(*place));

	place->row = action->item;
	if (place->view->callers)
		place->callers =
			place->view->callers(place->view, place->section, place->row, &page->arena);
	page->title = "One row in full";
	page->bindings = bindings;
	page->context = place;
	page->release = release_folds;
	browser_open(action->browser, page);
}

static struct page *section_page_new(struct mem_view *view, size_t section)
{
	static const struct binding bindings[] = {
		{ INPUT_ENTER, "open", "show this row in full, with its callers", open_row, true },
		{ 't', "thread", "zoom into this row's thread; Esc zooms out", zoom, true },
		{ 'd', "object", "zoom into this row's binary", zoom, true },
		{ 'f', "symbol", "zoom into this row's function", zoom, true },
		{ 'l', "level", "zoom into this row's memory level", zoom, true },
		{ 'H', "latency", "show the histogram of latencies", open_histogram },
		{ 0 },
	};
	const struct mem_section *shown = &view->sections[section];
	const struct place place = { view, section };
	struct page *page = table_page_new();

	page->title = arena_printf(
		&page->arena, "%s%s%s", words_count(&page->arena, shown->samples, "sample"),
		view->zoom_path ? " in " : "", view->zoom_path ? view->zoom_path : "");
	page->bindings = bindings;
	page->context = arena_copy(&page->arena, &place, 1, sizeof(place));
	table_page_fill(page, (struct table_content){ shown->table, "No samples are left to show.",
						      .preview = shown->latency.samples ?
									 preview_histogram :
									 NULL });
	return page;
}

static struct page *open_tab(void *context, size_t tab)
{
	struct mem_view *view = context;

	if (tab < view->section_count)
		return section_page_new(view, tab);
	struct page *page = table_page_new();

	page->title = view->file ? view->file : "";
	table_page_fill(page,
			(struct table_content){ .why_empty = "There are no samples to show." });
	return page;
}

bool mem_view_browse(struct mem_view *view, struct progress_bar *bar, struct error *err)
{
	size_t count = MAX(view->section_count, 1);
	SCOPED_FREE const char **titles = xcalloc(count, sizeof(*titles));
	const struct browser_content content = {
		titles, count, .open_tab = open_tab, .notes = view->notes, .context = view,
	};

	titles[0] = "Memory";
	for (size_t i = 0; i < view->section_count; i++)
		titles[i] = view->sections[i].table.title;
	return browser_run(&content, bar, err);
}
