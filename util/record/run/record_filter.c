// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/run/record_filter.h"

#include "util/perfdata/task_records.h"

struct followed_thread {
	uint64_t key; /* its tid */
	bool is_target;
};

static void set_target(struct record_filter *filter, uint64_t tid, bool is_target)
{
	HASH_INSERT(&filter->threads, struct followed_thread, &tid)->is_target = is_target;
}

static bool is_target(const struct record_filter *filter, uint64_t tid)
{
	const struct followed_thread *thread =
		HASH_FIND(&filter->threads, struct followed_thread, &tid);

	return thread && thread->is_target;
}

void record_filter_init(struct record_filter *filter, const struct plan *plan,
			const struct targets *targets)
{
	ARRAY_FOR_EACH(event, &plan->events)
		filter->follows_tasks |= event->keep.targets_only;
	filter->follows_children = request_follows_children(plan->request);
	for (size_t i = 0; i < targets->sampled_count; i++)
		set_target(filter, targets->threads.items[i], true);
}

/* A tid stops counting at its exit, because another program may get it next. */
static void follow_task_change(struct record_filter *filter, struct record record)
{
	struct task_change change;
	int32_t pid, tid;

	if (task_change_parse(&change, &pid, &tid, &record))
		set_target(filter, tid,
			   record.type == PERF_RECORD_FORK && filter->follows_children &&
				   is_target(filter, change.parent_tid));
}

void record_filter_follow(struct record_filter *filter, struct record record)
{
	if (!filter->follows_tasks)
		return;
	if (record.type == PERF_RECORD_FORK || record.type == PERF_RECORD_EXIT)
		follow_task_change(filter, record);
	/* A thread that calls exec takes over the tid of its leader, which has just exited. */
	if (record.type == PERF_RECORD_COMM && record.misc & PERF_RECORD_MISC_COMM_EXEC &&
	    filter->follows_children)
		set_target(filter, cursor_u32(&record.body), true);
}

static bool has_type(enum access_types types, uint64_t data_src)
{
	uint64_t operation = data_src >> PERF_MEM_OP_SHIFT;

	return (types & WANT_LOADS && operation & PERF_MEM_OP_LOAD) ||
	       (types & WANT_STORES && operation & PERF_MEM_OP_STORE);
}

bool record_filter_keeps(const struct record_filter *filter, const struct sample_choice *choice,
			 uint16_t misc, const struct sample_record *sample)
{
	bool user = (misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER;

	return (!choice->types || has_type(choice->types, sample->data_src)) &&
	       (!choice->scope || user == (choice->scope == SCOPE_USER)) &&
	       (!choice->targets_only || is_target(filter, sample->tid));
}

void record_filter_fini(struct record_filter *filter)
{
	hash_table_fini(&filter->threads);
}
