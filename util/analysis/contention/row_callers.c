// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/row_callers.h"

#include "util/base/scoped.h"

enum {
	/* Own code is seldom further away, and deeper paths would only cost memory. */
	MAX_DEPTH = 32,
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

	callers->own =
		(struct own_callers){ &callers->paths, &scope.recording->machine, scope.symbols };
	if (!callchains_have_callers(scope.recording))
		return;
	line_set_make_sieve(scope.lines, scope.line_size, &sieve);
	if (call_paths_collect(&callers->paths, scope.recording, &grouping, &err))
		return;
	notes_warn(scope.recording->notes, "The callers are missing: %s.", err.text);
	call_paths_fini(&callers->paths);
}

void row_callers_find(struct row_callers *callers, const struct row_callers_scope *scope,
		      const struct tally_row *row)
{
	uint64_t samples = 0;

	if (!callers->own.paths)
		collect(callers, *scope);
	own_callers_find(&callers->own, group_of_key(row->key));
	ARRAY_FOR_EACH(caller, &callers->own.found)
		samples += caller->samples;
	/* Only a file that changes, or two rows with one hash, can make the scans disagree. */
	if (samples != row->count)
		callers->own.found.count = 0;
}

void row_callers_fini(struct row_callers *callers)
{
	own_callers_fini(&callers->own);
	call_paths_fini(&callers->paths);
}
