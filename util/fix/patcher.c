// SPDX-License-Identifier: GPL-2.0-only
#include "util/fix/patcher.h"

#include <ctype.h>

const char *plain_name(const char *name, struct arena *arena)
{
	const char *start = name, *end = name;
	int depth = 0;

	for (const char *at = name; *at; at++) {
		depth += (*at == '<' || *at == '[') - (at > name && strchr(">]", at[-1]));
		if (depth > 0 || !(isalnum((unsigned char)*at) || *at == '_' || *at & 0x80))
			continue;
		start = at == end ? start : at;
		end = at + 1;
	}
	return arena_strndup(arena, start, end - start);
}

static bool patch_change(const struct patch_job *job)
{
	static bool (*const patchers[LANGUAGE_COUNT])(const struct patch_job *) = {
		[LANGUAGE_C] = patch_c,
		[LANGUAGE_CXX] = patch_c,
		[LANGUAGE_GO] = patch_go,
		[LANGUAGE_RUST] = patch_rust,
	};
	const struct layout_change *change = job->change;

	if (!patchers[change->language])
		return error_set(job->err, "patches are written for C, C++, Go and Rust only");
	if (change->kind == CHANGE_UNNAMED)
		return error_set(
			job->err,
			"no declaration was found that would separate the data; full debug "
			"information and --heap tell more");
	if (change->kind == CHANGE_RUNS)
		return error_set(job->err, "the work must be divided differently, which is more "
					   "than a change of layout");
	return patchers[change->language](job);
}

bool patch_plan(struct patch *patch, struct project *project, const struct layout_plan *plan,
		struct error *err)
{
	struct patch_job job = { patch, project, plan, .line_size = plan->line_size, err };

	if (!plan->count)
		return error_set(err, "no change of layout can help");
	if (plan->in_kernel)
		return error_set(err, "the data is the kernel's");
	for (job.change = plan->changes; job.change < plan->changes + plan->count; job.change++)
		if (!patch_change(&job))
			return false;
	if (!patch_is_consistent(patch))
		return error_set(err, "two of its changes would rewrite the same text");
	return patch->edits.count ||
	       error_set(err, "the source asks for this alignment already; build and record again");
}
