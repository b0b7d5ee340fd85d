// SPDX-License-Identifier: GPL-2.0-only
#include "util/machine/timeline.h"

#include "util/base/scoped.h"
#include "util/base/sort.h"
#include "util/machine/address_space.h"
#include "util/machine/backings.h"

struct owner_state {
	struct owner owner;
	uint32_t mapping_count;
	/*
	 * The nearest ancestor that had mappings of its own, and the moment at which they were
	 * copied.
	 */
	uint32_t inherits_from;
	uint64_t inherited_ns;
	struct address_space space;
};

struct task_entry {
	uint64_t tid_key;
	struct task task;
};

struct thread {
	uint64_t key;
	uint32_t latest; /* position in tasks */
	uint32_t task_count;
};

struct timeline {
	ARRAY(struct owner_state) owners;
	ARRAY(struct task_entry) tasks; /* once sealed, by thread and then time */
	ARRAY(struct mapping) mappings; /* once sealed, by owner and then time */
	struct hash_table threads;
	struct backings backings;
	struct intern comms;
	struct arena arena;
};

static uint64_t key_of(int32_t tid)
{
	return (uint32_t)tid;
}

static const struct thread *find_thread(const struct timeline *timeline, int32_t tid)
{
	return HASH_FIND(&timeline->threads, struct thread, &(uint64_t){ key_of(tid) });
}

static struct task *current_task(struct timeline *timeline, struct task_id id)
{
	const struct thread *thread = find_thread(timeline, id.tid);
	struct task *task = thread ? &timeline->tasks.items[thread->latest].task : NULL;

	return task && task->pid == id.pid ? task : NULL;
}

static uint32_t add_owner(struct timeline *timeline, int32_t pid, uint32_t parent, uint64_t time_ns)
{
	struct owner_state state = { { pid, parent, time_ns },
				     .inherits_from = parent,
				     .inherited_ns = time_ns };

	if (parent != OWNER_UNKNOWN && !timeline->owners.items[parent].mapping_count) {
		state.inherits_from = timeline->owners.items[parent].inherits_from;
		state.inherited_ns = timeline->owners.items[parent].inherited_ns;
	}
	ARRAY_PUSH(&timeline->owners, state);
	return timeline->owners.count - 1;
}

static struct task *begin_task(struct timeline *timeline, struct task_id id, uint32_t owner,
			       const char *comm, uint64_t time_ns)
{
	struct thread *thread =
		HASH_INSERT(&timeline->threads, struct thread, &(uint64_t){ key_of(id.tid) });

	if (thread->task_count++) {
		struct task *before = &timeline->tasks.items[thread->latest].task;

		before->until_ns = time_ns = MAX(time_ns, before->from_ns);
	}
	thread->latest = timeline->tasks.count;
	ARRAY_PUSH(&timeline->tasks,
		   (struct task_entry){ thread->key,
					{ id.pid, id.tid, owner, comm, time_ns, TIME_UNKNOWN } });
	return &ARRAY_LAST(&timeline->tasks)->task;
}

/* A task that nothing announced has run from the start, unless another had its tid until now. */
static struct task *assume_task(struct timeline *timeline, struct task_id id, uint64_t now_ns)
{
	struct task *task = current_task(timeline, id);

	if (task)
		return task;
	uint32_t owner =
		id.pid == id.tid ?
			add_owner(timeline, id.pid, OWNER_UNKNOWN, 0) :
			assume_task(timeline, (struct task_id){ id.pid, id.pid }, now_ns)->owner;

	return begin_task(timeline, id, owner, NULL, find_thread(timeline, id.tid) ? now_ns : 0);
}

struct timeline *timeline_new(const struct features *features)
{
	struct timeline *timeline = xcalloc(1, sizeof(*timeline));

	add_owner(timeline, -1, OWNER_UNKNOWN, 0); /* OWNER_KERNEL */
	add_owner(timeline, -1, OWNER_UNKNOWN, 0);
	backings_learn_build_ids(&timeline->backings, features);
	timeline_rename(timeline, (struct task_id){ 0, 0 }, "swapper", 0);
	return timeline;
}

void timeline_fork(struct timeline *timeline, struct task_id child, struct task_id parent,
		   enum fork_kind kind, uint64_t time_ns)
{
	/* Old perf wrote the synthetic FORK of a running task after its COMM: keep that name. */
	if (!time_ns && current_task(timeline, child))
		return;
	struct task origin = *assume_task(timeline, parent, time_ns);

	if (child.pid != child.tid)
		origin.owner =
			assume_task(timeline, (struct task_id){ child.pid, child.pid }, time_ns)
				->owner;
	else
		origin.owner = add_owner(
			timeline, child.pid,
			kind == FORK_COPIES_MAPPINGS ? origin.owner : OWNER_UNKNOWN, time_ns);
	begin_task(timeline, child, origin.owner, origin.comm, time_ns);
}

void timeline_exec(struct timeline *timeline, struct task_id id, const char *comm, uint64_t time_ns)
{
	uint32_t owner = add_owner(timeline, id.pid, OWNER_UNKNOWN, time_ns);

	comm = intern_text(&timeline->comms, comm);
	begin_task(timeline, id, owner, comm, time_ns);
	if (id.tid != id.pid)
		begin_task(timeline, (struct task_id){ id.pid, id.pid }, owner, comm, time_ns);
}

void timeline_rename(struct timeline *timeline, struct task_id id, const char *comm,
		     uint64_t time_ns)
{
	struct task *task = assume_task(timeline, id, time_ns);

	comm = intern_text(&timeline->comms, comm);
	if (!task->comm)
		task->comm = comm;
	else if (task->comm != comm)
		begin_task(timeline, id, task->owner, comm, time_ns);
}

void timeline_mention(struct timeline *timeline, struct task_id id)
{
	if (id.pid >= 0 && id.tid >= 0 && !find_thread(timeline, id.tid))
		assume_task(timeline, id, 0);
}

void timeline_map(struct timeline *timeline, const struct mapping *mapping)
{
	struct mapping copy = *mapping;

	copy.backing = backings_intern(&timeline->backings, mapping->backing);
	copy.owner =
		copy.backing->kind == BACKING_KERNEL ?
			OWNER_KERNEL :
			assume_task(timeline, (struct task_id){ copy.pid, copy.pid }, copy.time_ns)
				->owner;
	timeline->owners.items[copy.owner].mapping_count++;
	ARRAY_PUSH(&timeline->mappings, copy);
}

static void seal_mappings(struct timeline *timeline)
{
	SCOPED_FREE size_t *next = xcalloc(timeline->owners.count, sizeof(*next));
	struct mapping *grouped = xcalloc(timeline->mappings.count, sizeof(*grouped));

	for (size_t i = 1; i < timeline->owners.count; i++)
		next[i] = next[i - 1] + timeline->owners.items[i - 1].mapping_count;
	ARRAY_FOR_EACH(mapping, &timeline->mappings)
		grouped[next[mapping->owner]++] = *mapping;
	free(timeline->mappings.items);
	timeline->mappings.items = grouped;
	ARRAY_FOR_EACH(state, &timeline->owners) {
		address_space_init(&state->space, grouped, state->mapping_count, &timeline->arena);
		grouped += state->mapping_count;
	}
}

void timeline_seal(struct timeline *timeline)
{
	sort_by_key(timeline->tasks.items, timeline->tasks.count, sizeof(struct task_entry));
	for (size_t i = 0; i < timeline->tasks.count; i++)
		HASH_INSERT(&timeline->threads, struct thread, &timeline->tasks.items[i].tid_key)
			->latest = i;
	seal_mappings(timeline);
}

void timeline_free(struct timeline *timeline)
{
	if (!timeline)
		return;
	ARRAY_FREE(&timeline->owners);
	ARRAY_FREE(&timeline->tasks);
	ARRAY_FREE(&timeline->mappings);
	hash_table_fini(&timeline->threads);
	backings_fini(&timeline->backings);
	intern_fini(&timeline->comms);
	arena_fini(&timeline->arena);
	free(timeline);
}

const struct task *timeline_task(const struct timeline *timeline, int32_t tid, uint64_t time_ns)
{
	const struct thread *thread = find_thread(timeline, tid);

	if (!thread)
		return NULL;
	const struct task_entry *tasks =
		&timeline->tasks.items[thread->latest + 1 - thread->task_count];
	size_t begun = 0, high = thread->task_count;

	while (begun < high) {
		size_t middle = begun + (high - begun) / 2;

		if (tasks[middle].task.from_ns <= time_ns)
			begun = middle + 1;
		else
			high = middle;
	}
	return begun ? &tasks[begun - 1].task : NULL;
}

struct mapping_extent timeline_mapping_extent(const struct timeline *timeline, uint32_t owner,
					      uint64_t addr, uint64_t time_ns)
{
	const struct owner_state *state = &timeline->owners.items[owner];
	struct mapping_extent extent = { .last_addr = UINT64_MAX, .last_ns = UINT64_MAX };

	address_space_find(&state->space, addr, time_ns, &extent);
	/* What an ancestor did after the fork does not limit the answer in time. */
	const uint64_t first_ns = extent.first_ns, last_ns = extent.last_ns;

	while (!extent.mapping && state->inherits_from != OWNER_UNKNOWN) {
		time_ns = state->inherited_ns;
		state = &timeline->owners.items[state->inherits_from];
		address_space_find(&state->space, addr, time_ns, &extent);
	}
	extent.first_ns = first_ns;
	extent.last_ns = last_ns;
	return extent;
}

const struct mapping *timeline_mapping(const struct timeline *timeline, uint32_t owner,
				       uint64_t addr, uint64_t time_ns)
{
	return timeline_mapping_extent(timeline, owner, addr, time_ns).mapping;
}

const struct owner *timeline_owner(const struct timeline *timeline, uint32_t owner)
{
	return &timeline->owners.items[owner].owner;
}

const struct mapping *timeline_owner_mappings(const struct timeline *timeline, uint32_t owner,
					      size_t *count)
{
	*count = timeline->owners.items[owner].space.count;
	return timeline->owners.items[owner].space.mappings;
}

size_t timeline_backing_count(const struct timeline *timeline)
{
	return timeline->backings.by_identity.count;
}

const struct backing *timeline_backing(const struct timeline *timeline, uint32_t id)
{
	return backings_get(&timeline->backings, id);
}
