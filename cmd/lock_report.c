// SPDX-License-Identifier: GPL-2.0-only
#include "ui/time/lock_report.h"
#include "cmd/command.h"
#include "cmd/document_output.h"
#include "cmd/options/input_options.h"
#include "cmd/options/symbol_options.h"
#include "util/analysis/time/locks.h"
#include "util/base/scoped.h"

enum {
	USUAL_LOCKS = 10
};

struct settings {
	struct input_options input;
	struct symbol_options symbols;
	struct output_options output;
	size_t top;
};

static bool show(struct output *output, struct recording *recording, struct symbols *symbols,
		 size_t top, struct error *err)
{
	SCOPED(thread_account) account = { 0 };
	SCOPED(document) document = { 0 };
	struct lock_view view;

	thread_account_init(&account, recording, symbols);
	if (!locks_find(&view, &account, err))
		return false;
	if (output->format == FORMAT_JSON || output->format == FORMAT_CSV) {
		output_begin(output);
		(output->format == FORMAT_JSON ? lock_report_write_json :
						 lock_report_write_csv)(stdout, &view, top);
		return true;
	}
	lock_report_compose(&document, &view, top);
	return document_show(output, "Locks", &document, &view.origin, err);
}

static bool run(struct invocation *call, struct error *err)
{
	struct settings *settings = call->settings;
	SCOPED(output) output = { 0 };
	SCOPED(recording) recording = { 0 };

	output_init(&output, &settings->output);
	if (!input_options_open(&settings->input, "M", output_progress(&output), &recording,
				call->notes, err))
		return false;
	struct symbols *symbols =
		symbol_options_open(&settings->symbols, &recording.machine, call->notes);
	bool shown = show(&output, &recording, symbols,
			  output_top(&output, settings->top, USUAL_LOCKS), err);

	symbols_free(symbols);
	return shown;
}

static const struct option_spec specs[] = {
	{ "top", 0, "N", "show the first N locks, or 'all'", option_set_top,
	  offsetof(struct settings, top) },
	{ 0 },
};

static const struct option_group groups[] = {
	{ "Report", specs },
	{ "Input", input_option_specs, offsetof(struct settings, input) },
	{ "Symbols", symbol_option_specs, offsetof(struct settings, symbols) },
	{ "Output", browser_output_option_specs, offsetof(struct settings, output) },
	{ 0 },
};

const struct command lock_report_command = {
	.name = "lock report",
	.summary = "show the locks that threads slept on, with their waiters and holders",
	.example = "memprof lock report --top 3",
	.groups = groups,
	.settings_size = sizeof(struct settings),
	.run = run,
};
