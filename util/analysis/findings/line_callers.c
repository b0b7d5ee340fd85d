// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/findings/line_callers.h"

#include "util/analysis/callers/caller_tree.h"

static uint64_t group_of_access(size_t line, uint32_t offset, const struct mapping *code,
				uint64_t ip)
{
	struct code_position position = code_position_of(code, ip);
	uint64_t parts[] = { line, offset, position.backing, position.offset };

	return hash_words(parts, sizeof(parts));
}

static uint64_t group_of_sample(void *context, unsigned worker UNUSED,
				const struct mem_sample *sample)
{
	const struct contention *contention = context;
	struct line_key byte = byte_key_of(sample);
	struct line_key key = line_key_round(byte, contention->line_size);
	size_t line = line_set_find(&contention->positions, &key);

	if (!sample->addr || line == LINE_NOT_IN_SET ||
	    !recording_counts_event(contention->recording, sample->event))
		return CALL_GROUP_NONE;
	return group_of_access(line, byte.position - key.position, sample->code, sample->ip);
}

const struct caller *line_callers_find(struct line_callers *callers, struct contention *contention,
				       size_t line, uint32_t offset, const struct access_site *site,
				       struct arena *arena)
{
	struct call_grouping grouping = { group_of_sample, contention,
					  .symbols = contention->symbols };
	struct error err;

	if (!callers->collected &&
	    !call_paths_collect(&callers->paths, contention->recording, &grouping, &err)) {
		notes_warn(contention->recording->notes, "The callers are missing: %s.", err.text);
		call_paths_fini(&callers->paths);
	}
	callers->collected = true;
	uint64_t group = group_of_access(line, offset, site->code, site->ip);
	struct code_position own_call = code_position_of(site->own_code, site->own_call);

	/* The instruction's other own callers are accesses of their own. */
	return caller_tree_build_through(&callers->paths, group, site->own_code ? &own_call : NULL,
					 contention->symbols, arena);
}

void line_callers_fini(struct line_callers *callers)
{
	call_paths_fini(&callers->paths);
}
