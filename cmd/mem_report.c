// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/command.h"
#include "cmd/exports.h"
#include "cmd/mem_dump.h"
#include "cmd/options/filter_options.h"
#include "cmd/options/input_options.h"
#include "cmd/options/mem_columns.h"
#include "cmd/options/output_options.h"
#include "cmd/options/symbol_options.h"
#include "ui/mem/mem_browser.h"
#include "ui/mem/mem_export.h"
#include "util/analysis/mem/caveats.h"
#include "util/analysis/mem/hierarchy.h"
#include "util/base/scoped.h"

struct settings {
	struct mem_options mem;
	struct input_options input;
	struct filter_options filter;
	struct symbol_options symbols;
	struct output_options output;
};

/* What the command works with, in the order of release. */
struct session {
	struct settings *settings;
	struct output output;
	struct mem_names names;
	struct recording recording;
};

static void session_fini(struct session *session)
{
	output_fini(&session->output);
	mem_names_fini(&session->names);
	if (session->names.symbols)
		symbols_free(session->names.symbols);
	recording_fini(&session->recording);
}

/* The option given that only perf's layout has, or NULL. */
static const char *text_only_option(const struct mem_options *options)
{
	if (options->dump)
		return "-D";
	if (options->style.separator)
		return "-x";
	return options->style.widths.count ? "-w" : NULL;
}

static bool shapes_table(const struct mem_options *options)
{
	return options->hierarchy || options->sort || options->fields || options->type_profile ||
	       options->numa || options->callers || options->top || options->least_share > 0 ||
	       options->show_period || options->show_modes || options->style.widths.count;
}

static bool check_combination(const struct settings *settings, struct error *err)
{
	const struct mem_options *options = &settings->mem;
	const char *text_only = text_only_option(options);

	if (text_only && (settings->output.format > FORMAT_TEXT || settings->output.tui)) {
		error_usage(err, "%s works only with text output", text_only);
		return options->dump && error_remedy(err, "see 'memprof script --format json'");
	}
	if (options->dump && shapes_table(options))
		return error_usage(err, "-D prints samples, so it takes no option about the table");
	if (options->hierarchy && (options->callers || settings->output.tui)) {
		error_usage(err, "--hierarchy cannot be used with %s",
			    options->callers ? "-g" : "--tui");
		return error_remedy(
			err,
			"without --hierarchy, the browser zooms into a row and -g shows its callers");
	}
	if (options->style.separator && options->style.widths.count)
		return error_usage(err, "-x pads nothing, so it cannot be used with -w");
	return export_check_mem(settings->output.format, options, err);
}

static bool session_open(struct session *session, bool needs_memory, struct notes *notes,
			 struct error *err)
{
	struct settings *settings = session->settings;
	struct recording *recording = &session->recording;
	struct output *output = &session->output;

	settings->output.stdio |= text_only_option(&settings->mem) != NULL;
	settings->input.binaries = &settings->symbols;
	settings->input.flow_itrace = needs_memory ? NULL : "ig"; /* perf report's default */
	output_init(output, &settings->output);
	if (settings->mem.hierarchy && output->format == FORMAT_BROWSER)
		output->format = FORMAT_TEXT;
	if (!input_options_open(&settings->input, "M", output_progress(output), recording, notes,
				err) ||
	    (needs_memory && !recording_require_memory(recording, err)))
		return false;
	session->names = (struct mem_names){
		.recording = recording,
		.symbols = symbol_options_open(&settings->symbols, &recording->machine, notes),
		.perf_style = output->format == FORMAT_TEXT || output->format == FORMAT_STDIO,
		.full_paths = settings->mem.full_paths,
		.nanoseconds = settings->mem.nanoseconds,
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	return filter_options_apply(&settings->filter, recording, session->names.symbols, err);
}

static struct mem_scope scope_of(const struct mem_options *options)
{
	return (struct mem_scope){ options->ops, options->hide_unresolved };
}

/* The browser and a page sort by any column, for which the rows must be in memory. */
static size_t most_rows(const struct session *session)
{
	enum output_format format = session->output.format;
	size_t top = session->settings->mem.top ? session->settings->mem.top : SIZE_MAX;

	return format == FORMAT_BROWSER || format == FORMAT_HTML ? MIN(top, MEM_WINDOW_ROWS) : top;
}

static bool wants_callers(const struct session *session)
{
	const struct recording *recording = &session->recording;

	if (session->settings->mem.callers && !callchains_recorded(recording))
		notes_warn(
			recording->notes,
			"The samples have no call chains: record with -g or --call-graph dwarf.");
	return callchains_recorded(recording) &&
	       (session->settings->mem.callers || session->output.format == FORMAT_BROWSER ||
		format_is_export(session->output.format));
}

static bool show(struct session *session, struct mem_report *report, struct mem_view *view,
		 struct error *err)
{
	struct output *output = &session->output;

	mem_report_add_caveats(report);
	if (output->format == FORMAT_BROWSER)
		return mem_view_browse(view, &output->bar, err) && mem_report_check(report, err);
	output_begin(output);
	if (format_is_export(output->format))
		export_mem(output, view);
	else if (output->format == FORMAT_JSON)
		mem_view_write_json(stdout, view);
	else if (output->format == FORMAT_CSV)
		mem_view_write_csv(stdout, view);
	else if (output->format == FORMAT_HTML)
		mem_view_write_html(stdout, view);
	else
		mem_view_print(&output->printer, view, &session->settings->mem.style);
	return mem_report_check(report, err);
}

/* The limits on rows apply to the tree, whose totals need every row of the flat report. */
static bool show_hierarchy(struct session *session, struct mem_request request, struct error *err)
{
	size_t top = session->settings->mem.top;
	struct hierarchy_limits limits = { top ? top : SIZE_MAX, request.least_share };
	SCOPED(mem_report) report = { 0 };
	SCOPED(mem_hierarchy) hierarchy = { 0 };
	bool has_key = false;

	ARRAY_FOR_EACH(column, &request.layout->columns)
		has_key |= column->field.key != NULL;
	if (!has_key)
		return error_usage(err, "--hierarchy needs a sort key to nest by");
	if (request.layout->percents.count) {
		error_usage(err, "--hierarchy cannot add up percentiles");
		return error_remedy(err, "the field weight1 is the mean latency");
	}
	request.most_rows = SIZE_MAX;
	request.least_share = 0;
	return mem_report_build(&report, &request, NULL, err) &&
	       mem_hierarchy_build(&hierarchy, &report, limits, err) &&
	       show(session, &report, &hierarchy.view, err);
}

static bool tabulate(struct session *session, struct error *err)
{
	const struct mem_options *options = &session->settings->mem;
	SCOPED(mem_columns) columns = { 0 };
	SCOPED(mem_report) report = { 0 };
	struct sample_filter window;
	SCOPED(buffer) keys = { 0 };
	const struct mem_options shape =
		format_is_export(session->output.format) ?
			export_mem_options(options, session->recording.source, &keys) :
			*options;

	if (!mem_columns_choose(&columns, &shape, &session->recording,
				session->output.format == FORMAT_STDIO, err))
		return false;
	struct mem_request request = {
		.names = &session->names,
		.layout = &columns.layout,
		.sort_order = buffer_text(&columns.sort_order),
		.scope = scope_of(options),
		.most_rows = most_rows(session),
		.least_share = options->least_share,
		.callers = wants_callers(session),
		.max_stack = options->max_stack,
		.absolute = !options->relative,
		.base_filter = selection_window(&session->settings->filter.selection, &window) ?
				       &window :
				       NULL,
	};

	if (options->hierarchy)
		return show_hierarchy(session, request, err);
	return mem_report_build(&report, &request, NULL, err) &&
	       show(session, &report, &report.view, err);
}

static bool run(struct invocation *call, bool needs_memory, struct error *err)
{
	struct settings *settings = call->settings;
	SCOPED(session) session = { settings };
	struct mem_scope scope = scope_of(&settings->mem);

	if (!check_combination(settings, err) ||
	    !session_open(&session, needs_memory, call->notes, err))
		return false;
	if (!settings->mem.dump)
		return tabulate(&session, err);
	output_begin(&session.output);
	return mem_dump(&session.names, &scope, &settings->mem, err);
}

static bool run_mem_report(struct invocation *call, struct error *err)
{
	return run(call, true, err);
}

static bool run_report(struct invocation *call, struct error *err)
{
	const struct mem_options *options = &((const struct settings *)call->settings)->mem;

	return run(call, options->dump || options->numa || options->type_profile || options->ops,
		   err);
}

static void settings_fini(void *memory)
{
	struct settings *settings = memory;

	mem_options_fini(&settings->mem);
	filter_options_fini(&settings->filter);
}

static const struct option_group groups[] = {
	{ "Report", mem_option_specs, offsetof(struct settings, mem) },
	{ "Input", input_option_specs, offsetof(struct settings, input) },
	{ "Filters", filter_option_specs, offsetof(struct settings, filter) },
	{ "Symbols", symbol_option_specs, offsetof(struct settings, symbols) },
	{ "Output", output_option_specs, offsetof(struct settings, output) },
	{ "", mem_perf_option_specs },
	{ 0 },
};

const struct command mem_report_command = {
	.name = "mem report",
	.summary = "show loads and stores by level, latency, code and data",
	.example = "memprof mem report --sort mem,sym --fields +p50,p99",
	.groups = groups,
	.settings_size = sizeof(struct settings),
	.run = run_mem_report,
	.settings_fini = settings_fini,
};

const struct command report_command = {
	.name = "report",
	.summary = "the same as 'mem report', and it also reads other profiles",
	.example = "memprof report --numa",
	.groups = groups,
	.settings_size = sizeof(struct settings),
	.run = run_report,
	.settings_fini = settings_fini,
};
