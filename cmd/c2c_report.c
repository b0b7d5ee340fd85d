// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/c2c_analysis.h"
#include "cmd/command.h"
#include "cmd/exports.h"
#include "cmd/findings_output.h"
#include "cmd/options/gate_options.h"
#include "cmd/time_reports.h"
#include "ui/c2c/pareto_text.h"
#include "util/analysis/findings/pareto.h"
#include "util/base/scoped.h"
#include "util/base/word_list.h"

struct table_options {
	unsigned coalesce; /* enum coalesce_key */
	bool coalesce_given, only_totals;
	struct pareto_style style;
};

struct settings {
	struct c2c_analysis_options analysis;
	struct table_options tables;
	struct output_options output;
	struct findings_options findings;
	struct gate_options gate;
};

static bool set_coalesce(void *field, const char *value, struct error *err)
{
	struct table_options *tables = field;
	SCOPED(word_list) list = { 0 };
	size_t bit;

	tables->coalesce = 0;
	tables->coalesce_given = true;
	word_list_split(&list, value);
	ARRAY_FOR_EACH(word, &list.words) {
		if (!strcmp(*word, "offset"))
			continue;
		if (!option_choose(*word, coalesce_key_names, COALESCE_KEY_COUNT, &bit, err))
			return false;
		tables->coalesce |= 1U << bit;
	}
	return true;
}

static bool clear_flag(void *field, const char *value UNUSED, struct error *err UNUSED)
{
	*(bool *)field = false;
	return true;
}

#define FIELD(name) offsetof(struct table_options, name)

static const struct option_spec table_specs[] = {
	{ "stats", 0, NULL, "only the totals; implies --stdio", option_set_flag,
	  FIELD(only_totals) },
	{ "coalesce", 'c', "KEYS", "split rows by pid, tid, iaddr (the default) or dso",
	  set_coalesce },
	{ "node-info", 'N', NULL, "show each node's share; twice, its CPUs", option_count_flag,
	  FIELD(style.node_detail) },
	{ "no-source", 0, NULL, "leave out source lines", option_set_flag, FIELD(style.no_source) },
	{ "source", 0, NULL, "show source lines, which is the default", clear_flag,
	  FIELD(style.no_source) },
	{ "full-symbols", 0, NULL, "do not cut symbols to 30 characters", option_set_flag,
	  FIELD(style.full_symbols) },
	OPTION_REFUSED_FOR("stitch-lbr", 0, "record with -g or --call-graph dwarf, and use -g"),
	OPTION_REFUSED_FOR("disassembler-style", 'M', "press a on an access in the browser"),
	OPTION_REFUSED_FOR("objdump", 0,
			   "memprof disassembles by itself: press a on an access in the browser"),
	{ 0 },
};

static void explain_empty_tables(const struct findings *findings, struct notes *notes)
{
	if (!findings->finding_count)
		notes_warn(notes, "%s",
			   findings->doubts ? findings->why_inconclusive : findings->why_empty);
	else
		notes_warn(
			notes,
			"perf's tables list only loads with the snoops that they sort on; leave out --stdio to see the %zu contended line%s.",
			findings->line_count, findings->line_count == 1 ? "" : "s");
}

static void show_tables(struct c2c_analysis *analysis, const struct table_options *tables,
			struct output *output)
{
	struct pareto_options options = { tables->coalesce_given ? tables->coalesce :
								   COALESCE_IADDR,
					  tables->style.no_source, tables->only_totals };
	SCOPED(arena) arena = { 0 };
	struct pareto pareto;

	pareto_build(&pareto, &analysis->contention, &options, &arena);
	output_begin(output);
	pareto_print_totals(&pareto, stdout);
	if (tables->only_totals)
		return;
	pareto_print_line_table(&pareto, stdout);
	pareto_print_distribution(&pareto, &tables->style, stdout);
	if (!pareto.line_count)
		explain_empty_tables(&analysis->source.findings, analysis->recording.notes);
}

static bool run(struct invocation *call, struct error *err)
{
	struct settings *settings = call->settings;
	SCOPED(output) output = { 0 };
	SCOPED(c2c_analysis) analysis = { 0 };
	SCOPED(time_reports) reports = { &analysis };

	settings->output.stdio |= settings->tables.only_totals;
	output_init(&output, &settings->output);
	if (!c2c_analysis_run(&analysis, &settings->analysis, output_progress(&output), call->notes,
			      err))
		return false;
	gate_options_judge(&settings->gate, &analysis.source.findings, call);
	if (output.format == FORMAT_BROWSER || output.format == FORMAT_HTML)
		settings->findings.documents = time_reports_if_recorded(&reports);
	if (output.format == FORMAT_STDIO)
		show_tables(&analysis, &settings->tables, &output);
	else if (format_is_export(output.format))
		export_findings(&output, &analysis.source, settings->findings.top);
	else if (!findings_show(&output, &settings->findings, &analysis.source.findings, err))
		return false;
	return true;
}

static void settings_fini(void *context)
{
	struct settings *settings = context;

	filter_options_fini(&settings->analysis.filter);
	gate_options_fini(&settings->gate);
}

static const struct option_group groups[] = {
	{ "Input", input_option_specs, offsetof(struct settings, analysis.input) },
	{ "Findings", contention_option_specs, offsetof(struct settings, analysis.contention) },
	{ "Findings", findings_option_specs, offsetof(struct settings, findings) },
	{ "Output", output_option_specs, offsetof(struct settings, output) },
	{ "perf's tables (--stdio)", table_specs, offsetof(struct settings, tables) },
	{ "Gate", gate_option_specs, offsetof(struct settings, gate) },
	{ "Filters", filter_option_specs, offsetof(struct settings, analysis.filter) },
	{ "Symbols", symbol_option_specs, offsetof(struct settings, analysis.symbols) },
	{ 0 },
};

const struct command c2c_report_command = {
	.name = "c2c report",
	.summary = "show the cache lines that threads contend for",
	.example = "memprof c2c report -i perf.data --format json",
	.groups = groups,
	.settings_size = sizeof(struct settings),
	.run = run,
	.settings_fini = settings_fini,
};
