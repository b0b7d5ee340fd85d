// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/exports.h"

#include <unistd.h>

#include "ui/export/folded.h"
#include "ui/export/pprof.h"
#include "ui/export/report_stacks.h"
#include "ui/export/sarif.h"
#include "util/base/scoped.h"

static void write_stacks(struct output *output, const struct stack_profile *profile)
{
	output_begin(output);
	if (output->format == FORMAT_PPROF)
		pprof_write(stdout, profile);
	else
		folded_write(stdout, profile);
}

static const struct declaration_site *site_of(const struct layout_change *change)
{
	if (change->holder)
		return &change->holder->declared;
	if ((change->kind == CHANGE_MEMBERS || change->kind == CHANGE_TYPE) &&
	    is_users_struct(change->type))
		return &change->type->declared;
	return change->object && !change->object->is_library ? &change->object->declared : NULL;
}

static const struct declaration_site *declaration_to_change(void *source, size_t position)
{
	const struct layout_plan *plan = &findings_source_advice(source, position)->plan;

	for (size_t i = 0; i < plan->count; i++) {
		const struct declaration_site *site = site_of(&plan->changes[i]);

		if (site && site->path)
			return site;
	}
	return NULL;
}

/* A program that was built in another place has its sources here under the end of their path. */
static const char *place_in_current_folder(const char *path, struct arena *arena)
{
	SCOPED_FREE char *folder = realpath(".", NULL), *real = realpath(path, NULL);
	size_t length = folder && strcmp(folder, "/") != 0 ? strlen(folder) : 0;

	if (real && folder && !strncmp(real, folder, length) && real[length] == '/')
		return arena_strdup(arena, real + length + 1);
	if (real)
		return arena_strdup(arena, real);
	for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
		if (slash[1] != '/' && !strstr(slash, "/../") && !access(slash + 1, F_OK))
			return slash + 1;
	return path;
}

void export_findings(struct output *output, struct findings_source *source, size_t top)
{
	const struct sarif_sources sources = { declaration_to_change, place_in_current_folder,
					       source };
	const struct findings *findings = &source->findings;
	SCOPED(stack_profile) profile = { 0 };

	top = top ? top : SIZE_MAX;
	if (findings->doubts)
		notes_warn(findings->notes, "%s", findings->why_inconclusive);
	else if (!findings->line_count)
		notes_remark(findings->notes, "%s", findings->why_empty);
	if (output->format == FORMAT_SARIF) {
		output_begin(output);
		sarif_write(stdout, findings, top, &sources);
		return;
	}
	findings_as_stacks(&profile, findings, top);
	write_stacks(output, &profile);
}

bool export_check_mem(enum output_format format, const struct mem_options *options,
		      struct error *err)
{
	if (format == FORMAT_SARIF) {
		error_usage(err, "SARIF holds findings, and this report has none");
		return error_remedy(err, "use 'memprof c2c report --format sarif'");
	}
	if (format_is_export(format) && (options->fields || options->hierarchy || options->numa ||
					 options->show_period || options->show_modes)) {
		error_usage(
			err,
			"stacks have no columns, so they take no option that adds or nests any");
		return error_remedy(err, "each key of --sort becomes a label or a frame");
	}
	return true;
}

struct mem_options export_mem_options(const struct mem_options *given, enum sample_source source,
				      struct buffer *text)
{
	struct mem_options options = *given;
	bool adds = !given->sort || *given->sort == '+';

	buffer_add_text(text, MEM_STACK_KEYS);
	if (given->sort)
		buffer_printf(text, ",%s", given->sort + adds);
	if (adds && source != SOURCE_NONE && !given->type_profile)
		buffer_add_text(text, ",object");
	options.sort = buffer_text(text);
	options.fields = MEM_STACK_FIELDS;
	return options;
}

void export_mem(struct output *output, const struct mem_view *view)
{
	SCOPED(stack_profile) profile = { 0 };

	mem_view_as_stacks(&profile, view);
	write_stacks(output, &profile);
}
