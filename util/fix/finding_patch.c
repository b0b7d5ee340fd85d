// SPDX-License-Identifier: GPL-2.0-only
#include "util/fix/finding_patch.h"

#include <errno.h>

#include "util/base/scoped.h"

bool finding_patch(struct patch *patch, struct findings_source *source, size_t position,
		   struct project *project, struct error *err)
{
	enum verdict verdict = source->findings.list[position].total->verdict;

	if (verdict == VERDICT_TRUE_SHARING)
		return error_set(err, "it is true sharing, which no change of layout can help");
	if (!verdict_has_false_sharing(verdict))
		return error_set(err, "the samples do not show what the line is shared with");
	return patch_plan(patch, project, &findings_source_advice(source, position)->plan, err);
}

bool finding_patch_is_broken(const struct error *err)
{
	return err->errnum == ELIBACC;
}

struct shown_patch patch_source_ask(void *context, size_t position, struct arena *arena)
{
	struct patch_source *source = context;
	SCOPED(patch) patch = { 0 };
	SCOPED(buffer) diff = { 0 };
	SCOPED(buffer) remarks = { 0 };
	struct error err;

	if (!finding_patch(&patch, source->findings, position, &source->project, &err))
		return (struct shown_patch){ NULL, arena_printf(arena, "No patch: %s.", err.text) };
	patch_write(&patch, &diff);
	buffer_printf(&remarks, "'memprof c2c fix --finding %zu' prints this patch. ",
		      position + 1);
	ARRAY_FOR_EACH(note, &patch.notes.list)
		buffer_printf(&remarks, "%s ", note->text);
	buffer_add_text(&remarks, PATCH_REMINDER);
	return (struct shown_patch){ arena_strdup(arena, buffer_text(&diff)),
				     arena_strdup(arena, buffer_text(&remarks)) };
}

void patch_source_fini(struct patch_source *source)
{
	project_fini(&source->project);
}
