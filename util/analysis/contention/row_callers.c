// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/row_callers.h"

#include "util/base/scoped.h"

enum {
	/* Own code is seldom further away, and deeper paths would only cost memory. */
	MAX_DEPTH = 1 + SOFT_CALLERS_MAX,
};

/* An access that straddles two lines has a row in each, and both get the same group. */
static uint64_t group_of_key(struct row_key key)
{
	key.byte.position -= key.head;
	key.head = 0;
	return hash_words(&key, sizeof(key));
}

static bool is_listed(const struct row_callers_scope *scope, const struct mem_sample *sample)
{
	struct line_key line = line_key_of(sample, scope->line_size);
	struct line_key next = { line.space, line.position + scope->line_size };

	return line_set_find(scope->lines, &line) != LINE_NOT_IN_SET ||
	       (sample_may_straddle(sample, scope->line_size) &&
		line_set_find(scope->lines, &next) != LINE_NOT_IN_SET);
}

static uint64_t group_of_sample(void *context, unsigned worker UNUSED,
				const struct mem_sample *sample)
{
	const struct row_callers_scope *scope = context;

	if (!sample->addr || !is_listed(scope, sample) ||
	    !recording_counts_event(scope->recording, sample->event))
		return CALL_GROUP_NONE;
	return group_of_key(row_key_of(sample, access_classify(sample->data_src, true),
				       byte_key_of(sample), 0, scope->line_size));
}

static void collect(struct row_callers *callers, struct row_callers_scope scope)
{
	SCOPED(address_sieve) sieve = { 0 };
	struct call_grouping grouping = { group_of_sample,   &scope,
					  MAX_DEPTH,	     scope.symbols,
					  .takes_all = true, .sieve = &sieve };
	struct error err;

	callers->collected = true;
	if (!callchains_have_callers(scope.recording))
		return;
	line_set_make_sieve(scope.lines, scope.line_size, &sieve);
	if (call_paths_collect(&callers->paths, scope.recording, &grouping, &err))
		return;
	notes_warn(scope.recording->notes, "The callers are missing: %s.", err.text);
	call_paths_fini(&callers->paths);
}

/* Returns how many samples the parts have. */
static uint64_t add_parts(struct row_callers *callers, const struct tally_row *row)
{
	const struct call_paths *paths = &callers->paths;
	uint64_t count = 0;

	for (const struct counted_chain *chain = call_paths_first(paths, group_of_key(row->key));
	     chain; chain = call_paths_next(paths, chain)) {
		ARRAY_PUSH(&callers->parts,
			   (struct row_part){ own_callers_find(&callers->own, paths, chain),
					      chain->samples });
		count += chain->samples;
	}
	return count;
}

void row_callers_divide(struct row_callers *callers, const struct row_callers_scope *scope,
			const struct tally_row *row, const struct mapping *code)
{
	callers->own.machine = &scope->recording->machine;
	callers->own.symbols = scope->symbols;
	struct row_part whole = { own_callers_at(&callers->own, code, row->key.ip), row->count };
	bool in_library = code && !whole.own.code;

	if (in_library && !callers->collected)
		collect(callers, *scope);
	callers->parts.count = 0;
	/* The counts differ without callers, or if the file has changed between the scans. */
	if (in_library && add_parts(callers, row) == row->count)
		return;
	callers->parts.count = 0;
	ARRAY_PUSH(&callers->parts, whole);
}

void row_callers_fini(struct row_callers *callers)
{
	own_callers_fini(&callers->own);
	call_paths_fini(&callers->paths);
	ARRAY_FREE(&callers->parts);
}
