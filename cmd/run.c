// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>

#include "cmd/document_output.h"
#include "cmd/findings_output.h"
#include "cmd/options/gate_options.h"
#include "cmd/options/heap_options.h"
#include "cmd/options/record_options.h"
#include "cmd/time_reports.h"
#include "ui/time/summary_report.h"
#include "util/base/scoped.h"

struct settings {
	struct record_options record;
	struct heap_options heap;
	struct c2c_analysis_options analysis;
	struct output_options output;
	struct findings_options findings;
	struct gate_options gate;
};

static bool record(struct invocation *call, int *command_status, struct error *err)
{
	struct settings *settings = call->settings;
	struct record_addon heap = heap_options_addon(&settings->heap);

	settings->record.report_follows = true;
	return record_options_record(&settings->record, &heap, call, command_status, err);
}

/* What the command prints would spoil a report that another program is to read. */
static bool record_aside(struct invocation *call, int *command_status, struct error *err)
{
	SCOPED_CLOSE int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

	if (output < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		return error_system(err, errno, "cannot redirect the command's output");
	bool done = record(call, command_status, err);

	dup2(output, STDOUT_FILENO);
	return done;
}

static void print_brief_summary(struct output *output, const struct summary_view *summary)
{
	SCOPED(document) document = { 0 };
	SCOPED(sheet) sheet = printer_sheet(&output->printer);

	summary_report_compose_brief(&document, summary);
	document_draw(&document, &sheet);
	if (sheet.rows.count)
		sheet_end_row(&sheet);
	output_begin(output);
	printer_flush(&output->printer, &sheet);
}

/* People learn first where the time went. Without findings, the browser opens on the cause. */
static bool show(struct output *output, struct findings_options *options,
		 struct c2c_analysis *analysis, struct error *err)
{
	const struct findings *findings = &analysis->source.findings;
	SCOPED(time_reports) reports = { analysis };
	bool is_text = output->format == FORMAT_TEXT || output->format == FORMAT_STDIO;
	const struct document_list *documents = time_reports_if_recorded(&reports);
	bool summarises = documents && options->view == VIEW_FINDINGS &&
			  (is_text || output->format == FORMAT_BROWSER);

	if (summarises && !time_reports_summarise(&reports, err))
		return false;
	if (summarises && is_text)
		print_brief_summary(output, &reports.summary);
	else if (summarises && !findings->list_count && reports.summary.cause_count)
		return documents_show(output, documents, &reports.summary.origin, err);
	options->documents = documents;
	return findings_show(output, options, findings, err);
}

static bool report(struct invocation *call, struct error *err)
{
	struct settings *settings = call->settings;
	SCOPED(output) output = { 0 };
	SCOPED(c2c_analysis) analysis = { 0 };

	settings->analysis.input.path = request_output(&settings->record.request);
	settings->findings.callers |= settings->record.request.call_graph;
	output_init(&output, &settings->output);
	if (!c2c_analysis_run(&analysis, &settings->analysis, output_progress(&output), call->notes,
			      err))
		return false;
	gate_options_judge(&settings->gate, &analysis.source.findings, call);
	return show(&output, &settings->findings, &analysis, err);
}

static bool run(struct invocation *call, struct error *err)
{
	struct settings *settings = call->settings;
	int command_status = 0;

	if (!strcmp(request_output(&settings->record.request), "-"))
		return error_usage(err, "run prints the report, so -o cannot be standard output");
	bool for_people = settings->output.format <= FORMAT_TEXT;

	if (!(for_people ? record : record_aside)(call, &command_status, err))
		return false;
	if (command_status)
		notes_warn(call->notes, "The command failed, with status %d.", command_status);
	if (!report(call, err))
		return false;
	if (command_status)
		call->status = STATUS_FAILED;
	return true;
}

static void settings_fini(void *context)
{
	struct settings *settings = context;

	record_options_fini(&settings->record);
	filter_options_fini(&settings->analysis.filter);
	gate_options_fini(&settings->gate);
}

static const struct option_group groups[] = {
	{ "Recording", record_option_specs, offsetof(struct settings, record) },
	{ "Allocations", heap_option_specs, offsetof(struct settings, heap) },
	{ "Findings", contention_option_specs, offsetof(struct settings, analysis.contention) },
	{ "Findings", findings_option_specs, offsetof(struct settings, findings) },
	{ "Output", browser_output_option_specs, offsetof(struct settings, output) },
	{ "Gate", gate_option_specs, offsetof(struct settings, gate) },
	{ "Symbols", symbol_option_specs, offsetof(struct settings, analysis.symbols) },
	{ 0 },
};

const struct command run_command = {
	.name = "run",
	.summary = "record a command, then show the cache lines that its threads fight over",
	.operands = "[-- COMMAND [ARG...]]",
	.example = "memprof run --heap -- ./server --threads 8",
	.groups = groups,
	.order = OPTIONS_FIRST,
	.settings_size = sizeof(struct settings),
	.run = run,
	.settings_fini = settings_fini,
};
