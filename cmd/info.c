// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/command.h"
#include "cmd/options/input_options.h"
#include "cmd/options/output_options.h"
#include "ui/info/overview.h"
#include "util/analysis/overview/overview.h"
#include "util/base/scoped.h"

struct settings {
	struct input_options input;
	struct output_options output;
};

static const struct option_group groups[] = {
	{ "Input", input_option_specs, offsetof(struct settings, input) },
	{ "Output", plain_output_option_specs, offsetof(struct settings, output) },
	{ 0 },
};

static bool run(struct invocation *call, struct error *err)
{
	const struct settings *settings = call->settings;
	SCOPED(output) output = { 0 };
	SCOPED(recording) recording = { 0 };
	SCOPED(overview) overview = { 0 };

	output_init(&output, &settings->output);
	if (!input_options_open(&settings->input, "M", output_progress(&output), &recording,
				call->notes, err) ||
	    !overview_build(&overview, &recording, err))
		return false;
	output_begin(&output);
	if (output.format == FORMAT_JSON)
		overview_write_json(stdout, &overview, call->notes);
	else
		overview_print(&output.printer, &overview, call->notes);
	return true;
}

const struct command info_command = {
	.name = "info",
	.summary = "describe a recording: its machine, events, records, loss and overhead",
	.example = "memprof info -i perf.data",
	.groups = groups,
	.settings_size = sizeof(struct settings),
	.run = run,
};
