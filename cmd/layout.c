// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/command.h"
#include "cmd/document_output.h"
#include "cmd/options/filter_options.h"
#include "cmd/options/input_options.h"
#include "cmd/options/symbol_options.h"
#include "ui/layout/layout_report.h"
#include "util/analysis/layout/type_heat.h"
#include "util/base/scoped.h"

enum {
	USUAL_TYPES = 5
};

struct settings {
	struct input_options input;
	struct filter_options filter;
	struct symbol_options symbols;
	struct output_options output;
	size_t top;
};

static bool show(struct output *output, const struct layout_request *request, size_t top,
		 struct error *err)
{
	SCOPED(document) document = { 0 };
	SCOPED(arena) arena = { 0 };
	struct layout_view view;

	if (!layout_view_build(&view, request, &arena, err))
		return false;
	if (output->format == FORMAT_JSON || output->format == FORMAT_CSV) {
		output_begin(output);
		(output->format == FORMAT_JSON ? layout_report_write_json :
						 layout_report_write_csv)(stdout, &view, top);
		return true;
	}
	layout_report_compose(&document, &view, top);
	return document_show(output, "Layout", &document, &view.origin, err);
}

static bool run(struct invocation *call, struct error *err)
{
	struct settings *settings = call->settings;
	SCOPED(output) output = { 0 };
	SCOPED(recording) recording = { 0 };

	if (call->operand_count > 1)
		return error_usage(err, "give one type, in quotes if its name has a space");
	output_init(&output, &settings->output);
	if (!input_options_open(&settings->input, "M", output_progress(&output), &recording,
				call->notes, err))
		return false;
	if (recording.source == SOURCE_NONE)
		notes_warn(call->notes,
			   "%s has no memory samples, so the use of members is missing.",
			   recording.file.name);
	struct symbols *symbols =
		symbol_options_open(&settings->symbols, &recording.machine, call->notes);
	struct layout_request request = { &recording, symbols, naming_new(symbols, &recording),
					  call->operand_count ? call->operands[0] : NULL };
	bool shown = filter_options_apply(&settings->filter, &recording, symbols, err) &&
		     show(&output, &request, output_top(&output, settings->top, USUAL_TYPES), err);

	naming_free(request.naming);
	symbols_free(symbols);
	return shown;
}

static void settings_fini(void *settings)
{
	filter_options_fini(&((struct settings *)settings)->filter);
}

static const struct option_spec specs[] = {
	{ "top", 0, "N", "show the first N types, or 'all'", option_set_top,
	  offsetof(struct settings, top) },
	{ 0 },
};

static const struct option_group groups[] = {
	{ "Report", specs },
	{ "Input", input_option_specs, offsetof(struct settings, input) },
	{ "Filters", filter_option_specs, offsetof(struct settings, filter) },
	{ "Symbols", symbol_option_specs, offsetof(struct settings, symbols) },
	{ "Output", browser_output_option_specs, offsetof(struct settings, output) },
	{ 0 },
};

const struct command layout_command = {
	.name = "layout",
	.summary = "show a type's members, holes and heat, and a better order",
	.operands = "[TYPE]",
	.example = "memprof layout particle",
	.groups = groups,
	.settings_size = sizeof(struct settings),
	.run = run,
	.settings_fini = settings_fini,
};
