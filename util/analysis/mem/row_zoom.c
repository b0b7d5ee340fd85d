// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/mem/row_finder.h"
#include "util/analysis/mem/row_queries.h"
#include "util/analysis/mem/section.h"
#include "util/base/scoped.h"

static const struct {
	const char *key, *noun;
} zooms[] = {
	[ZOOM_THREAD] = { "pid", "thread" },
	[ZOOM_OBJECT] = { "dso", "object" },
	[ZOOM_SYMBOL] = { "symbol", "symbol" },
	[ZOOM_LEVEL] = { "mem", "level" },
};

struct zoomed_report {
	struct mem_report report; /* first: a view's context is its report */
	struct mem_focus focus;
};

struct row_filter {
	struct sample_filter outer;
	struct row_finder *finder;
};

static size_t keep_row(void *context, unsigned worker, struct mem_sample *samples, size_t count)
{
	const struct row_filter *filter = context;
	size_t kept = 0;

	if (filter->outer.apply)
		count = filter->outer.apply(filter->outer.context, worker, samples, count);
	for (size_t i = 0; i < count; i++)
		if (row_finder_find(filter->finder, worker, &samples[i]) != CALL_GROUP_NONE)
			samples[kept++] = samples[i];
	return kept;
}

/* It is the first row of a report on that row's samples alone, sorted by the one key. */
static bool find_heaviest(struct row_finder *finder, struct mem_focus *focus, struct error *err)
{
	const struct mem_request *outer = &finder->report->request;
	struct recording *recording = outer->names->recording;
	struct row_filter filter = { recording->filter, finder };
	SCOPED(mem_fields) sort = { 0 };
	SCOPED(mem_layout) layout = { .by_period = outer->layout->by_period };
	SCOPED(mem_report) parts = { 0 };
	struct mem_request request = { outer->names, &layout, .most_rows = 1 };

	mem_fields_add(&sort, (struct mem_field){ focus->key });
	mem_layout_build(&layout, &sort, &sort);
	recording->filter = (struct sample_filter){ keep_row, &filter };
	bool built = mem_report_build(&parts, &request, NULL, err);

	recording->filter = filter.outer;
	if (!built)
		return false;
	if (!parts.view.section_count)
		return error_set(err, "the samples of this row are no longer in the file");
	if (mem_table_seek(parts.tables, 0))
		focus->label = mem_sites_label(&parts.sites, parts.tables->site, 0)->label;
	return mem_report_check(&parts, err);
}

static bool zoom_in(struct zoomed_report *zoomed, struct mem_report *outer, size_t section,
		    size_t row, struct error *err)
{
	SCOPED(row_finder) finder = { 0 };
	struct mem_request request = outer->request;

	if (!row_finder_init(&finder, &outer->tables[section], row, 1))
		return mem_report_check(outer, err);
	request.scope.focus = &zoomed->focus;
	return find_heaviest(&finder, &zoomed->focus, err) &&
	       mem_report_build(&zoomed->report, &request, outer, err);
}

struct mem_view *mem_row_zoom(const struct mem_view *view, size_t section, size_t row,
			      enum mem_zoom zoom, struct error *err)
{
	struct mem_report *outer = view->context;
	struct zoomed_report *zoomed = xcalloc(1, sizeof(*zoomed));

	zoomed->focus.key = mem_key_named(zooms[zoom].key);
	zoomed->focus.outer = outer->request.scope.focus;
	if (!zoom_in(zoomed, outer, section, row, err)) {
		mem_report_fini(&zoomed->report);
		free(zoomed);
		return NULL;
	}
	zoomed->report.view.zoom_path = arena_printf(
		&zoomed->report.arena, "%s%s%s %s", view->zoom_path ? view->zoom_path : "",
		view->zoom_path ? " > " : "", zooms[zoom].noun, zoomed->focus.label.cell.text);
	return &zoomed->report.view;
}

void mem_zoom_release(struct mem_view *view)
{
	struct mem_report *report = view->context;

	mem_report_fini(report);
	free(report);
}
