// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/command.h"
#include "cmd/document_output.h"
#include "cmd/time_reports.h"
#include "ui/time/summary_report.h"
#include "util/base/scoped.h"

struct settings {
	struct c2c_analysis_options analysis;
	struct output_options output;
	size_t top;
};

/* Unlike c2c_analysis_run(), it accepts a recording without memory samples. */
static bool analyse(struct c2c_analysis *analysis, struct c2c_analysis_options *options,
		    const struct progress *progress, struct notes *notes, struct error *err)
{
	struct recording *recording = &analysis->recording;

	options->input.binaries = &options->symbols;
	if (!input_options_open(&options->input, "M", progress, recording, notes, err))
		return false;
	analysis->symbols = symbol_options_open(&options->symbols, &recording->machine, notes);
	if (recording->source == SOURCE_NONE) {
		notes_warn(notes, "%s has no memory samples, so contended cache lines are missing.",
			   recording->file.name);
		return true;
	}
	if (!contention_find(&analysis->contention, recording, analysis->symbols,
			     &options->contention, err))
		return false;
	findings_source_init(&analysis->source, &analysis->contention);
	return true;
}

static bool run(struct invocation *call, struct error *err)
{
	struct settings *settings = call->settings;
	SCOPED(output) output = { 0 };
	SCOPED(c2c_analysis) analysis = { 0 };
	SCOPED(time_reports) reports = { &analysis, settings->top };

	output_init(&output, &settings->output);
	if (!analyse(&analysis, &settings->analysis, output_progress(&output), call->notes, err) ||
	    !time_reports_summarise(&reports, err))
		return false;
	if (output.format != FORMAT_JSON && output.format != FORMAT_CSV)
		return documents_show(&output, time_reports_documents(&reports),
				      &reports.summary.origin, err);
	output_begin(&output);
	(output.format == FORMAT_JSON ? summary_report_write_json :
					summary_report_write_csv)(stdout, &reports.summary);
	return true;
}

static const struct option_spec specs[] = {
	{ "top", 0, "N", "draw up to N threads, or else pools (default 12), or 'all'",
	  option_set_top, offsetof(struct settings, top) },
	{ 0 },
};

static const struct option_group groups[] = {
	{ "Report", specs },
	{ "Input", input_option_specs, offsetof(struct settings, analysis.input) },
	{ "Symbols", symbol_option_specs, offsetof(struct settings, analysis.symbols) },
	{ "Output", browser_output_option_specs, offsetof(struct settings, output) },
	{ 0 },
};

const struct command summary_command = {
	.name = "summary",
	.summary = "show where the threads' time went, and the main cause",
	.example = "memprof summary --format json",
	.groups = groups,
	.settings_size = sizeof(struct settings),
	.run = run,
};
