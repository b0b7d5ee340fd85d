// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <signal.h>

#include "util/perfdata/task_records.h"
#include "util/record/soft/resolve/resolver.h"

static void follow_exec(struct resolver *resolver, struct cursor body)
{
	int32_t pid = cursor_u32(&body);

	processes_clear(&resolver->processes, pid);
	thread_pointers_forget(&resolver->thread_pointers, pid);
}

static void follow_task(struct resolver *resolver, const struct record *record)
{
	struct task_change change;
	int32_t pid, tid;

	if (!task_change_parse(&change, &pid, &tid, record))
		return;
	thread_pointers_forget(&resolver->thread_pointers, tid);
	if (pid != tid)
		return;
	if (change.type == PERF_RECORD_FORK && !(change.misc & PERF_RECORD_MISC_FORK_EXEC))
		processes_fork(&resolver->processes, change.parent_pid, pid);
	/* The other threads may outlive the first. */
	if (change.type == PERF_RECORD_EXIT && kill(pid, 0) && errno == ESRCH)
		processes_clear(&resolver->processes, pid);
}

void resolver_follow(struct resolver *resolver, const struct record *record)
{
	struct mapped_range range;
	int32_t pid;

	if (record->type == PERF_RECORD_MMAP2 && mapped_range_parse(&range, &pid, record))
		processes_map(&resolver->processes, pid, &range);
	else if (record->type == PERF_RECORD_COMM && (record->misc & PERF_RECORD_MISC_COMM_EXEC))
		follow_exec(resolver, record->body);
	else if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_EXIT)
		follow_task(resolver, record);
}
