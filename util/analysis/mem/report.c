// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/mem/report.h"

#include "util/analysis/mem/row_queries.h"
#include "util/analysis/mem/section.h"
#include "util/base/scoped.h"

/* A worker's table stays in its L2 cache, and small recordings never touch the disk. */
static const struct group_limits default_limits = { .table_entries = 1 << 15,
						    .memory_bytes = 16 << 20 };

static void take_bases(struct mem_report *report, const struct mem_tally *tally)
{
	for (size_t event = 0; event < report->event_count; event++)
		report->bases[event] = (struct event_base){ tally->events[event].samples,
							    tally->events[event].cost };
}

/* The totals are those of a report without keys. */
static bool count_bases(struct mem_report *report, struct error *err)
{
	const struct mem_request *request = &report->request;
	struct recording *recording = request->names->recording;
	struct sample_filter narrow = recording->filter;
	SCOPED(mem_layout) layout = { .by_period = request->layout->by_period };
	SCOPED(mem_sites) sites = { request->names, &layout, &request->scope };
	SCOPED(site_cache) cache = { 0 };
	SCOPED(mem_tally) tally = { 0 };

	mem_layout_build(&layout, &(struct mem_fields){ 0 }, &(struct mem_fields){ 0 });
	recording->filter = *request->base_filter;
	bool done = site_cache_init(&cache, &sites, err) &&
		    mem_tally_collect(&tally, &cache, request->limits, err);

	recording->filter = narrow;
	if (done)
		take_bases(report, &tally);
	return done;
}

static bool find_bases(struct mem_report *report, const struct mem_report *outer,
		       const struct mem_tally *tally, struct error *err)
{
	if (report->request.absolute && outer)
		memcpy(report->bases, outer->bases, report->event_count * sizeof(*report->bases));
	else if (report->request.absolute && report->request.base_filter)
		return count_bases(report, err);
	else
		take_bases(report, tally);
	return true;
}

static bool rank(struct mem_report *report, const struct mem_tally *tally, struct error *err)
{
	/* So that a row of exactly the limit stays, whichever way the product was rounded. */
	static const double tolerance = 1 - 1e-12;
	const struct mem_request *request = &report->request;

	spill_init(&report->spill, request->limits.memory_bytes);
	for (size_t event = 0; event < report->event_count; event++) {
		sorted_rows_init(&report->events[event].rows, &report->spill,
				 mem_layout_row_words(request->layout), MEM_WINDOW_ROWS);
		report->events[event].least_cost =
			request->least_share * tolerance * report->bases[event].cost;
	}
	mem_sites_rank(&report->sites);
	return mem_rank_rows(tally, &report->sites, request->most_rows, report->events, err);
}

static void make_view(struct mem_report *report)
{
	const struct recording *recording = report->request.names->recording;

	report->view = (struct mem_view){
		.file = recording->file.name,
		.host = recording->file.features.hostname,
		.source = sample_source_name(recording->source),
		.sort_order = report->request.sort_order,
		.by_period = report->request.layout->by_period,
		.lost_samples = recording->machine.loss.lost_samples,
		.notes = recording->notes,
		.callers = report->request.callers ? mem_row_callers : NULL,
		.zoom = mem_row_zoom,
		.release = mem_zoom_release,
		.context = report,
	};
}

bool mem_report_build(struct mem_report *report, const struct mem_request *request,
		      const struct mem_report *outer, struct error *err)
{
	SCOPED(mem_tally) tally = { 0 };

	report->request = *request;
	if (!request->limits.table_entries)
		report->request.limits = default_limits;
	report->sites =
		(struct mem_sites){ request->names, request->layout, &report->request.scope };
	report->event_count = request->names->recording->events.list.count;
	report->events = ARENA_NEW(&report->arena, struct event_rows, report->event_count);
	report->bases = ARENA_NEW(&report->arena, struct event_base, report->event_count);
	if (!site_cache_init(&report->site_cache, &report->sites, err) ||
	    !mem_tally_collect(&tally, &report->site_cache, report->request.limits, err) ||
	    !find_bases(report, outer, &tally, err) || !rank(report, &tally, err))
		return false;
	make_view(report);
	mem_sections_build(report, &tally);
	return true;
}

bool mem_report_check(const struct mem_report *report, struct error *err)
{
	if (report->failed)
		*err = report->failure;
	return !report->failed;
}

void mem_report_fini(struct mem_report *report)
{
	for (size_t event = 0; event < report->event_count; event++)
		sorted_rows_fini(&report->events[event].rows);
	call_paths_fini(&report->paths);
	spill_fini(&report->spill);
	site_cache_fini(&report->site_cache);
	mem_sites_fini(&report->sites);
	arena_fini(&report->arena);
}
