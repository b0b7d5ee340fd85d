// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/callers/call_paths.h"

#include "util/base/scoped.h"
#include "util/sample/scan.h"
#include "util/symbol/stack_unwinder.h"

struct collection {
	const struct call_grouping *grouping;
	const struct callchains *chains;
	struct call_paths *parts; /* one for each worker */
};

static uint32_t add_step(struct call_paths *paths, struct call_step step, uint64_t samples)
{
	size_t known = paths->nodes.count;
	struct call_node *node = HASH_INSERT(&paths->nodes, struct call_node, &step);
	uint32_t id = node - HASH_ENTRIES(&paths->nodes, struct call_node) + 1;

	node->samples += samples;
	if (id > known && step.parent) {
		struct call_node *parent = call_paths_node(paths, step.parent);

		node->next_sibling = parent->first_caller;
		parent->first_caller = id;
	}
	return id;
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
	size_t depth = grouping->max_depth;
	uint32_t at = add_step(paths, (struct call_step){ 0, group }, 1);

	at = add_step(paths, (struct call_step){ at, sample->ip, sample->code }, 1);
	for (size_t i = first; i < count && (!depth || i - first + 1 < depth); i++)
		at = add_step(paths,
			      (struct call_step){ at, frames[i].ip - frames[i].is_return,
						  frames[i].code, frames[i].by_frame_pointer },
			      1);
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

/* A parent precedes its callers, so its new id is known in time. */
static void absorb(struct call_paths *paths, struct call_paths *part)
{
	SCOPED_FREE uint32_t *new_ids = xcalloc(part->nodes.count + 1, sizeof(*new_ids));

	for (uint32_t id = 1; id <= part->nodes.count; id++) {
		struct call_node node = *call_paths_node(part, id);

		node.key.parent = new_ids[node.key.parent];
		new_ids[id] = add_step(paths, node.key, node.samples);
	}
	call_paths_fini(part);
}

bool call_paths_collect(struct call_paths *paths, struct recording *recording,
			const struct call_grouping *grouping, struct error *err)
{
	SCOPED(callchains) chains = { 0 };
	SCOPED_FREE struct call_paths *parts = xcalloc(recording->workers.count, sizeof(*parts));
	struct collection collection = { grouping, &chains, parts };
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

const struct call_node *call_paths_root(const struct call_paths *paths, uint64_t group)
{
	struct call_step step = { 0, group };

	return HASH_FIND(&paths->nodes, struct call_node, &step);
}

struct path_filter {
	const struct call_paths *paths;
	struct call_paths *copy;
	struct code_position call;
};

static bool is_the_call(const struct path_filter *filter, const struct call_node *node)
{
	return node->key.parent &&
	       !code_position_compare(code_position_of(node->key.code, node->key.ip), filter->call);
}

static uint64_t samples_through(const struct path_filter *filter, const struct call_node *node)
{
	uint64_t samples = 0;

	if (is_the_call(filter, node))
		return node->samples;
	for (const struct call_node *caller = call_paths_node(filter->paths, node->first_caller);
	     caller; caller = call_paths_node(filter->paths, caller->next_sibling))
		samples += samples_through(filter, caller);
	return samples;
}

static void copy_node(const struct path_filter *filter, const struct call_node *node,
		      uint32_t parent, bool has_passed)
{
	uint64_t samples = has_passed ? node->samples : samples_through(filter, node);
	struct call_step step = node->key;

	if (!samples)
		return;
	step.parent = parent;
	uint32_t id = add_step(filter->copy, step, samples);

	for (const struct call_node *caller = call_paths_node(filter->paths, node->first_caller);
	     caller; caller = call_paths_node(filter->paths, caller->next_sibling))
		copy_node(filter, caller, id, has_passed || is_the_call(filter, node));
}

void call_paths_copy_through(struct call_paths *copy, const struct call_paths *paths,
			     uint64_t group, const struct mapping *code, uint64_t addr)
{
	struct path_filter filter = { paths, copy, code_position_of(code, addr) };
	const struct call_node *root = call_paths_root(paths, group);

	if (root)
		copy_node(&filter, root, 0, false);
}

void call_paths_fini(struct call_paths *paths)
{
	hash_table_fini(&paths->nodes);
}
