// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/c2c_analysis.h"
#include "cmd/command.h"
#include "ui/format/printer.h"
#include "util/base/scoped.h"
#include "util/fix/finding_patch.h"

struct settings {
	struct c2c_analysis_options analysis;
	size_t finding; /* 0 for all */
};

/* Standard output is the patch's alone. */
static void tell(const char *label, const char *text)
{
	struct printer printer = { stderr };
	SCOPED(sheet) sheet = printer_sheet(&printer);

	sheet_add(&sheet, STYLE_PLAIN, label);
	sheet_wrap(&sheet, STYLE_PLAIN, text);
	printer_flush(&printer, &sheet);
}

/* Adds a finding's patch to @all, or says why not. Fails only if no patch could ever be made. */
static bool add_finding(struct patch *all, struct findings_source *source, size_t position,
			struct project *project, struct error *err)
{
	SCOPED(patch) patch = { 0 };
	bool is_patched = finding_patch(&patch, source, position, project, err) &&
			  (patch_merge(all, &patch) ||
			   error_set(err, "it changes the same declaration as an earlier finding; "
					  "apply this patch, and record again"));

	if (!is_patched && finding_patch_is_broken(err))
		return false;
	SCOPED_FREE char *label =
		xasprintf("%zu. %s: ", position + 1, is_patched ? "Patched" : "No patch");
	SCOPED_FREE char *why = xasprintf("%s.", err->text);

	tell(label, source->findings.list[position].key);
	if (!is_patched)
		tell("   Why: ", why);
	tell("   Fix: ", findings_source_advice(source, position)->text);
	ARRAY_FOR_EACH(note, &patch.notes.list)
		if (is_patched)
			tell("   Note: ", note->text);
	return true;
}

static bool run(struct invocation *call, struct error *err)
{
	struct settings *settings = call->settings;
	SCOPED(c2c_analysis) analysis = { 0 };
	SCOPED(project) project = { 0 };
	SCOPED(patch) patch = { 0 };
	SCOPED(buffer) diff = { 0 };
	const struct findings *findings = &analysis.source.findings;

	if (!c2c_analysis_run(&analysis, &settings->analysis, NULL, call->notes, err))
		return false;
	if (settings->finding > findings->finding_count)
		return error_usage(err, "there is no finding %zu: the recording has %zu",
				   settings->finding, findings->finding_count);
	if (findings->doubts)
		notes_warn(call->notes, "There may be more to fix. %s", findings->why_inconclusive);
	if (!findings->finding_count)
		tell("No patch: ", findings->why_empty);
	for (size_t i = 0; i < findings->finding_count; i++)
		if ((!settings->finding || settings->finding == i + 1) &&
		    !add_finding(&patch, &analysis.source, i, &project, err))
			return false;
	patch_write(&patch, &diff);
	if (diff.size) {
		tell("", PATCH_REMINDER " 'memprof c2c try' measures what a patch gains.");
		fwrite(diff.bytes, 1, diff.size, stdout);
	}
	return true;
}

static void settings_fini(void *context)
{
	filter_options_fini(&((struct settings *)context)->analysis.filter);
}

static bool set_finding(void *field, const char *value, struct error *err)
{
	unsigned number;

	if (!option_set_unsigned(&number, value, err))
		return false;
	*(size_t *)field = number;
	return number || error_set(err, "findings are numbered from 1");
}

static const struct option_spec own_specs[] = {
	{ "finding", 0, "N", "patch only this finding of c2c report", set_finding,
	  offsetof(struct settings, finding) },
	{ "double-cl", 0, NULL, "keep the data a pair of lines apart", option_set_flag,
	  offsetof(struct settings, analysis.contention.double_lines) },
	{ 0 },
};

static const struct option_group groups[] = {
	{ "Input", input_option_specs, offsetof(struct settings, analysis.input) },
	{ "Patch", own_specs, 0 },
	{ "Filters", filter_option_specs, offsetof(struct settings, analysis.filter) },
	{ "Symbols", symbol_option_specs, offsetof(struct settings, analysis.symbols) },
	{ 0 },
};

const struct command c2c_fix_command = {
	.name = "c2c fix",
	.summary = "print a patch that ends the false sharing, for the sources in this folder",
	.example = "memprof c2c fix > fix.patch",
	.groups = groups,
	.order = OPTIONS_ONLY,
	.settings_size = sizeof(struct settings),
	.run = run,
	.settings_fini = settings_fini,
};
