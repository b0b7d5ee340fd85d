// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/mem/caveats.h"

/* Keys that need more than a plain `mem record` gives. */
static const struct {
	const char *key;
	uint64_t field;
	const char *what, *option;
} optional_keys[] = {
	{ "phys_daddr", PERF_SAMPLE_PHYS_ADDR, "physical addresses", "-p" },
	{ "data_node", PERF_SAMPLE_PHYS_ADDR, "physical addresses", "-p" },
	{ "data_page_size", PERF_SAMPLE_DATA_PAGE_SIZE, "data page sizes", "--data-page-size" },
	{ "code_page_size", PERF_SAMPLE_CODE_PAGE_SIZE, "code page sizes",
	  "perf's --code-page-size" },
	{ "cgroup", PERF_SAMPLE_CGROUP, "cgroups", "perf's --all-cgroups" },
	{ "transaction", PERF_SAMPLE_TRANSACTION, "transaction flags", "perf's --transaction" },
	{ "cpu", PERF_SAMPLE_CPU, "CPU numbers", "--sample-cpu" },
	{ "node", PERF_SAMPLE_CPU, "CPU numbers", "--sample-cpu" },
	{ "socket", PERF_SAMPLE_CPU, "CPU numbers", "--sample-cpu" },
};

static bool has_column(const struct mem_layout *layout, const char *name)
{
	ARRAY_FOR_EACH(column, &layout->columns)
		if (!strcmp(mem_field_name(column->field), name))
			return true;
	return false;
}

static void warn_of_missing_fields(const struct mem_report *report, struct notes *notes)
{
	const struct events *events = &report->request.names->recording->events;
	uint64_t recorded = 0;

	for (size_t i = 0; i < report->view.section_count; i++)
		recorded |= events->list.items[report->tables[i].event].attr.sample_type;
	for (size_t i = 0; i < COUNT_OF(optional_keys); i++)
		if (!(recorded & optional_keys[i].field) &&
		    has_column(report->request.layout, optional_keys[i].key))
			notes_warn(notes, "The samples have no %s: record with %s.",
				   optional_keys[i].what, optional_keys[i].option);
}

static void remark_on_source(const struct recording *recording, struct notes *notes)
{
	if (recording->source == SOURCE_SOFT)
		notes_remark(notes,
			     "The software sampler sees no cache level or latency. Overhead is the "
			     "share of the timer's samples that fell on an access.");
	if (recording->source == SOURCE_NONE)
		notes_warn(notes,
			   "%s has no memory samples, so overhead is the share of each event's "
			   "count. 'memprof record' samples loads and stores.",
			   recording->file.name);
}

static void warn_of_full_tables(const struct mem_view *view, struct notes *notes)
{
	for (size_t i = 0; i < view->section_count; i++)
		if (view->sections[i].table.row_count == MEM_WINDOW_ROWS &&
		    view->sections[i].rows_left_out)
			notes_warn(notes,
				   "Only the first %d rows of a table are shown. Fewer keys, as in "
				   "--sort mem,sym, make fewer rows.",
				   MEM_WINDOW_ROWS);
}

void mem_report_add_caveats(const struct mem_report *report)
{
	const struct recording *recording = report->request.names->recording;
	const struct mem_scope *scope = &report->request.scope;
	bool narrowed = recording->filter.apply || scope->ops || scope->resolved_only;
	struct notes *notes = recording->notes;

	remark_on_source(recording, notes);
	if (!report->view.section_count) {
		notes_warn(notes, narrowed ? "No sample passes the filters." :
					     "The recording has no samples.");
		return;
	}
	warn_of_missing_fields(report, notes);
	warn_of_full_tables(&report->view, notes);
	if (recording->source == SOURCE_SOFT && has_column(report->request.layout, "remote"))
		notes_warn(notes,
			   "The software sampler cannot tell local accesses from remote ones.");
	if (recording->file.features.nodes.count == 1 &&
	    has_column(report->request.layout, "remote"))
		notes_remark(notes, "The recorded machine has one NUMA node.");
}
