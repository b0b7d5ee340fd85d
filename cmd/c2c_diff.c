// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/c2c_analysis.h"
#include "cmd/options/gate_options.h"
#include "cmd/options/output_options.h"
#include "ui/diff/diff_json.h"
#include "ui/diff/diff_table.h"
#include "ui/diff/diff_text.h"
#include "util/analysis/diff/diff.h"
#include "util/base/scoped.h"

struct settings {
	struct c2c_analysis_options analysis;
	struct output_options output;
	struct gate_options gate;
};

/* One of the two recordings. */
struct side {
	struct c2c_analysis_options options;
	struct notes notes;
	struct c2c_analysis analysis;
};

static void side_fini(struct side *side)
{
	c2c_analysis_fini(&side->analysis);
	filter_options_fini(&side->options.filter);
	notes_fini(&side->notes);
}

static bool side_init(struct side *side, const struct settings *settings, const char *path,
		      const struct output *output, struct error *err)
{
	side->options = settings->analysis;
	side->options.input.path = path;
	return c2c_analysis_run(&side->analysis, &side->options, output_progress(output),
				&side->notes, err);
}

static void pass_on_warnings(const struct side *side, struct notes *notes)
{
	ARRAY_FOR_EACH(note, &side->notes.list)
		if (note->level == NOTE_WARNING)
			notes_warn(notes, "%s: %s", side->analysis.source.findings.file,
				   note->text);
}

static void show_table(struct output *output, const struct diff *diff)
{
	SCOPED(diff_names) names = { diff, { diff->before }, { diff->after } };
	SCOPED(arena) arena = { 0 };
	struct table table = diff_table(&names);

	output_tables(output,
		      &(struct table_set){ diff_overview(diff, &arena), &table, 1, diff->notes });
}

static void show(struct output *output, const struct diff *diff)
{
	output_begin(output);
	if (output->format == FORMAT_JSON)
		diff_write_json(stdout, diff);
	else if (output->format == FORMAT_CSV || output->format == FORMAT_HTML)
		show_table(output, diff);
	else
		diff_print(&output->printer, diff);
}

static bool run(struct invocation *call, struct error *err)
{
	struct settings *settings = call->settings;
	SCOPED(output) output = { 0 };
	SCOPED(side) before = { 0 };
	SCOPED(side) after = { 0 };
	SCOPED(arena) arena = { 0 };

	if (call->operand_count != 2)
		return error_usage(err, "give two recordings: the old one, then the new one");
	output_init(&output, &settings->output);
	if (!side_init(&before, settings, call->operands[0], &output, err) ||
	    !side_init(&after, settings, call->operands[1], &output, err))
		return false;
	struct diff diff = diff_findings(&before.analysis.source.findings,
					 &after.analysis.source.findings, call->notes, &arena);

	pass_on_warnings(&before, call->notes);
	pass_on_warnings(&after, call->notes);
	gate_options_judge_diff(&settings->gate, &diff, call);
	show(&output, &diff);
	if (diff.inconclusive && settings->gate.condition.false_sharing &&
	    call->status == STATUS_DONE)
		return error_set(err, "--fail-on cannot be decided: %s", diff.inconclusive);
	return true;
}

static void settings_fini(void *context)
{
	gate_options_fini(&((struct settings *)context)->gate);
}

static const struct option_spec own_specs[] = {
	{ "force", 'f', NULL, "as root, read files that belong to another user", option_set_flag,
	  offsetof(struct input_options, force) },
	{ 0 },
};

static const struct option_group groups[] = {
	{ "Input", own_specs, offsetof(struct settings, analysis.input) },
	{ "Output", table_output_option_specs, offsetof(struct settings, output) },
	{ "Gate", gate_option_specs, offsetof(struct settings, gate) },
	{ "Symbols", symbol_option_specs, offsetof(struct settings, analysis.symbols) },
	{ 0 },
};

const struct command c2c_diff_command = {
	.name = "c2c diff",
	.summary = "show which contended lines a change fixed, added, eased or worsened",
	.operands = "OLD NEW",
	.example = "memprof c2c diff before.data after.data",
	.groups = groups,
	.settings_size = sizeof(struct settings),
	.run = run,
	.settings_fini = settings_fini,
};
