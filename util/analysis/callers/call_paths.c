// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/callers/call_paths.h"

#include <assert.h>

#include "util/base/scoped.h"
#include "util/sample/scan.h"
#include "util/sample/source.h"
#include "util/symbol/stack_unwinder.h"

struct collection {
	const struct call_grouping *grouping;
	const struct callchains *chains;
	struct call_paths *parts; /* one for each worker */
	uint64_t timer_ns;
};

struct stored_step {
	struct call_step key;
};

struct stored_group {
	uint64_t key;
	uint32_t first_chain;
};

static uint32_t add_step(struct call_paths *paths, struct call_step step)
{
	const struct stored_step *stored = HASH_INSERT(&paths->steps, struct stored_step, &step);

	return stored - HASH_ENTRIES(&paths->steps, struct stored_step) + 1;
}

static void add_chain(struct call_paths *paths, struct counted_chain_key key, uint64_t samples,
		      uint64_t ticks)
{
	struct counted_chain *chain = HASH_INSERT(&paths->chains, struct counted_chain, &key);

	if (!chain->samples) {
		struct stored_group *group =
			HASH_INSERT(&paths->groups, struct stored_group, &key.group);

		chain->next = group->first_chain;
		group->first_chain = paths->chains.count;
	}
	chain->samples += samples;
	chain->ticks += ticks;
}

static void add_sample(const struct collection *collection, struct call_paths *paths,
		       uint64_t group, const struct mem_sample *sample)
{
	struct call_frame frames[CALLCHAIN_MAX];
	const struct call_grouping *grouping = collection->grouping;
	size_t count =
		grouping->takes_all ?
			callchains_callers(collection->chains, sample, frames, CALLCHAIN_MAX) :
			callchains_resolve(collection->chains, sample, frames, CALLCHAIN_MAX);
	size_t first = grouping->takes_all ? 0 : callchains_first_caller(sample, frames, count);
	uint32_t step = 0;

	if (grouping->max_depth && count > first)
		count = first + MIN(count - first, grouping->max_depth - 1);
	for (size_t i = count; i-- > first;)
		step = add_step(paths, (struct call_step){ frames[i].ip - frames[i].is_return,
							   frames[i].code, step,
							   frames[i].by_frame_pointer });
	step = add_step(paths, (struct call_step){ sample->ip, sample->code, step });
	add_chain(paths, (struct counted_chain_key){ group, step }, 1,
		  timer_ticks(sample, collection->timer_ns));
}

static bool consume(void *context, unsigned worker, const struct mem_sample *samples, size_t count,
		    struct error *err UNUSED)
{
	const struct collection *collection = context;
	const struct call_grouping *grouping = collection->grouping;

	for (const struct mem_sample *sample = samples; sample < samples + count; sample++) {
		if (sample->role != ROLE_MEASURED && !grouping->takes_all)
			continue;
		uint64_t group = grouping->group_of(grouping->context, worker, sample);

		if (group != CALL_GROUP_NONE)
			add_sample(collection, &collection->parts[worker], group, sample);
	}
	return true;
}

static void absorb(struct call_paths *paths, struct call_paths *part)
{
	SCOPED_FREE uint32_t *new_ids = xcalloc(part->steps.count + 1, sizeof(*new_ids));

	for (uint32_t id = 1; id <= part->steps.count; id++) {
		struct call_step step = *call_paths_step(part, id);

		assert(step.caller < id); /* so its new id is known */
		step.caller = new_ids[step.caller];
		new_ids[id] = add_step(paths, step);
	}
	HASH_FOR_EACH(chain, &part->chains, struct counted_chain)
		add_chain(paths,
			  (struct counted_chain_key){ chain->key.group,
						      new_ids[chain->key.first_step] },
			  chain->samples, chain->ticks);
	call_paths_fini(part);
}

bool call_paths_collect(struct call_paths *paths, struct recording *recording,
			const struct call_grouping *grouping, struct error *err)
{
	SCOPED(callchains) chains = { 0 };
	SCOPED_FREE struct call_paths *parts = xcalloc(recording->workers.count, sizeof(*parts));
	struct collection collection = { grouping, &chains, parts,
					 sample_source_timer_ns(&recording->file) };
	struct scan scan = { .stage = "Finding callers",
			     .consume = consume,
			     .callers = true,
			     .sieve = grouping->sieve,
			     .context = &collection };
	struct stack_unwinder *unwinder =
		grouping->symbols ? stack_unwinder_new(&recording->machine, grouping->symbols) :
				    NULL;
	bool done = callchains_init(&chains, recording, err);

	if (unwinder)
		chains.stacks = stack_unwinder_reader(unwinder);
	done = done && scan_parallel(recording, &scan, err);
	stack_unwinder_free(unwinder);
	for (unsigned worker = 0; worker < recording->workers.count; worker++)
		absorb(paths, &parts[worker]);
	return done;
}

static const struct counted_chain *chain_of(const struct call_paths *paths, uint32_t id)
{
	return id ? &HASH_ENTRIES(&paths->chains, struct counted_chain)[id - 1] : NULL;
}

const struct counted_chain *call_paths_first(const struct call_paths *paths, uint64_t group)
{
	const struct stored_group *stored = HASH_FIND(&paths->groups, struct stored_group, &group);

	return chain_of(paths, stored ? stored->first_chain : 0);
}

const struct counted_chain *call_paths_next(const struct call_paths *paths,
					    const struct counted_chain *chain)
{
	return chain_of(paths, chain->next);
}

const struct call_step *call_paths_step(const struct call_paths *paths, uint32_t id)
{
	return id ? &HASH_ENTRIES(&paths->steps, struct stored_step)[id - 1].key : NULL;
}

void call_paths_fini(struct call_paths *paths)
{
	hash_table_fini(&paths->steps);
	hash_table_fini(&paths->chains);
	hash_table_fini(&paths->groups);
	*paths = (struct call_paths){ 0 };
}
