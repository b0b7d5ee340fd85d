// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/findings_output.h"

#include "ui/c2c/access_csv.h"
#include "ui/c2c/counter_table.h"
#include "ui/c2c/findings_browser.h"
#include "ui/c2c/findings_html.h"
#include "ui/c2c/findings_json.h"
#include "ui/c2c/findings_text.h"
#include "ui/c2c/history_text.h"
#include "ui/c2c/matrix_text.h"
#include "ui/c2c/view_tables.h"
#include "util/base/scoped.h"
#include "util/fix/finding_patch.h"

enum {
	TEXT_TOP = 10,
	HTML_TOP = 20,
};

struct showing {
	struct output *output;
	const struct findings_options *options;
	const struct findings *findings;
	const struct patch_query *patches;
	struct line_names *names;
	struct arena *arena;
};

static bool set_view(void *field, const char *value, struct error *err)
{
	static const char *const names[] = {
		[VIEW_FINDINGS] = "findings", [VIEW_LINES] = "lines",
		[VIEW_ACCESSES] = "accesses", [VIEW_FUNCTIONS] = "functions",
		[VIEW_THREADS] = "threads",   [VIEW_CPUS] = "cpus",
		[VIEW_NODES] = "nodes",	      [VIEW_TIMELINE] = "timeline",
		[VIEW_COUNTERS] = "counters",
	};
	size_t chosen;

	if (!option_choose(value, names, COUNT_OF(names), &chosen, err))
		return false;
	*(enum findings_view *)field = chosen;
	return true;
}

/* perf's styles of call graph all mean our one tree. */
static bool set_callers(void *field, const char *value, struct error *err UNUSED)
{
	*(bool *)field = !value || strncmp(value, "none", 4) != 0;
	return true;
}

#define FIELD(name) offsetof(struct findings_options, name)

const struct option_spec findings_option_specs[] = {
	{ "top", 0, "N", "show the first N findings (text: 10, html: 20) or lines (all), or 'all'",
	  option_set_top, FIELD(top) },
	{ "view", 0, "VIEW",
	  "findings, lines, accesses, functions, threads, cpus, nodes, timeline or counters",
	  set_view, FIELD(view) },
	{ "call-graph", 'g', "[STYLE]", "show the callers of each access, unless STYLE is 'none'",
	  set_callers, FIELD(callers) },
	{ "latency", 0, NULL, "show each line's latency percentiles", option_set_flag,
	  FIELD(latency) },
	{ 0 },
};

static size_t top_or(const struct showing *showing, size_t otherwise)
{
	return showing->options->top ? showing->options->top : otherwise;
}

static bool for_programs(const struct showing *showing)
{
	return showing->output->format == FORMAT_JSON || showing->output->format == FORMAT_CSV;
}

static void show_table(const struct showing *showing, struct table table, size_t most_rows)
{
	const struct table_set set = { NULL, &table, 1, showing->findings->notes };

	table.row_count = MIN(table.row_count, most_rows);
	output_tables(showing->output, &set);
}

static void show_matrix(const struct showing *showing, enum matrix_axis axis)
{
	const struct findings *findings = showing->findings;
	struct contention_matrix matrix =
		findings->queries->matrix(findings->context, axis, showing->arena);
	SCOPED(sheet) sheet = printer_sheet(&showing->output->printer);

	if (for_programs(showing)) {
		show_table(showing, matrix_table(&matrix, axis), SIZE_MAX);
		return;
	}
	matrix_draw(&sheet, &matrix, axis);
	output_begin(showing->output);
	printer_flush(&showing->output->printer, &sheet);
}

static void show_history(const struct showing *showing)
{
	const struct findings *findings = showing->findings;
	const struct contention_history *history =
		findings->queries->history(findings->context, showing->arena);
	SCOPED(sheet) sheet = printer_sheet(&showing->output->printer);

	if (for_programs(showing)) {
		show_table(showing, history_table(history), SIZE_MAX);
		return;
	}
	history_draw(&sheet, history, showing->names);
	output_begin(showing->output);
	printer_flush(&showing->output->printer, &sheet);
}

static void show_pairs(const struct showing *showing)
{
	const struct findings *findings = showing->findings;
	struct function_pairs pairs = findings->queries->pairs(findings->context, showing->arena);

	show_table(showing, pair_table(&pairs), top_or(showing, SIZE_MAX));
}

static void show_lines(const struct showing *showing)
{
	const struct findings_options *options = showing->options;
	enum output_format format = showing->output->format;
	bool accesses = options->view == VIEW_ACCESSES;
	size_t top = top_or(showing, SIZE_MAX);

	output_begin(showing->output);
	if (format == FORMAT_JSON)
		findings_write_json(stdout, showing->findings, top,
				    (struct json_extras){ options->callers, options->latency });
	else if (format == FORMAT_CSV && accesses)
		accesses_write_csv(stdout, showing->findings, top);
	else if (format == FORMAT_CSV)
		show_table(showing, line_export_table(showing->names, showing->arena), top);
	else if (options->view == VIEW_LINES && showing->findings->line_count)
		show_table(showing, line_table(showing->names, showing->arena), top);
	else
		findings_print(&showing->output->printer, showing->findings,
			       top_or(showing, TEXT_TOP),
			       (struct finding_extras){ .picture = accesses,
							.places = accesses,
							.callers = options->callers,
							.latency = options->latency || accesses });
}

static void show_page(const struct showing *showing)
{
	output_begin(showing->output);
	findings_write_html(stdout, showing->findings, showing->patches,
			    showing->options->documents, top_or(showing, HTML_TOP));
}

static void show_view(const struct showing *showing)
{
	enum findings_view view = showing->options->view;

	if (showing->output->format == FORMAT_HTML)
		show_page(showing);
	else if (view == VIEW_FUNCTIONS)
		show_pairs(showing);
	else if (view == VIEW_THREADS || view == VIEW_CPUS || view == VIEW_NODES)
		show_matrix(showing, view_axis(view));
	else if (view == VIEW_TIMELINE)
		show_history(showing);
	else if (view == VIEW_COUNTERS)
		show_table(showing, counter_table(showing->findings, showing->arena),
			   top_or(showing, SIZE_MAX));
	else
		show_lines(showing);
}

static bool says_doubts(enum output_format format, enum findings_view view)
{
	bool is_report = view == VIEW_FINDINGS || view == VIEW_ACCESSES;

	return format == FORMAT_HTML || (format == FORMAT_TEXT && is_report) ||
	       (format == FORMAT_JSON && (is_report || view == VIEW_LINES));
}

bool findings_show(struct output *output, const struct findings_options *options,
		   const struct findings *findings, struct error *err)
{
	SCOPED(line_names) names = { findings };
	SCOPED(arena) arena = { 0 };
	SCOPED(patch_source) source = { findings->context };
	const struct patch_query patches = { patch_source_ask, &source };

	/* The other forms have a place for it. */
	if (findings->doubts && !says_doubts(output->format, options->view))
		notes_warn(findings->notes, "%s", findings->why_inconclusive);
	if (output->format == FORMAT_BROWSER)
		return findings_browse(findings, &patches, options->documents, options->view,
				       &output->bar, err);
	show_view(&(struct showing){ output, options, findings, &patches, &names, &arena });
	return true;
}
