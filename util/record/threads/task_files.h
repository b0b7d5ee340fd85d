// SPDX-License-Identifier: GPL-2.0-only
/* What /proc says of a live thread or process. Each is false once the task has gone. */
#pragma once

#include "util/perfdata/extensions/thread_times.h"

struct live_task {
	int32_t pid, tid;
};

enum task_file {
	TASK_FILE_SCHEDSTAT,
	TASK_FILE_SYSCALL,
	TASK_FILE_STAT,
	TASK_FILE_COUNT,
};

/* Set the first two members and zero the rest. */
struct task_files {
	struct live_task id; /* tid 0 stands for the whole process */
	bool stay_open; /* opening costs more than reading, but takes descriptors */
	int fds[TASK_FILE_COUNT]; /* plus 1 */
};

void task_files_fini(struct task_files *files);

/* Of a count, which starts again if a thread takes over its leader's id in an exec. */
static inline uint64_t growth(uint64_t before, uint64_t after)
{
	return after > before ? after - before : 0;
}

/* Since the thread began. The kernel adds a wait for a CPU only when it ends. */
struct task_schedule {
	uint64_t running_ns, queued_ns;
	uint64_t slices; /* how often it got a CPU */
};

bool task_read_schedule(struct task_files *task, struct task_schedule *schedule);

enum task_activity {
	TASK_RUNNABLE, /* on a CPU, or waiting for one */
	TASK_IN_CALL, /* asleep in a system call */
	TASK_BLOCKED, /* outside one: stopped, or waiting for a page */
	TASK_ASLEEP_UNSEEN, /* we may not trace it, and so cannot see more */
};

struct task_state {
	enum task_activity activity;
	long call;
	uint64_t arguments[3];
	uint64_t sp, ip; /* in a call, or blocked */
};

bool task_read_state(struct task_files *task, struct task_state *state);

bool task_read_usage(struct task_files *task, struct cpu_usage *usage);

/* Adds that of all its threads, past and present, and of the children that it has reaped. */
bool process_add_usage(int32_t pid, struct cpu_usage *usage);

/* The file in which the CPU controller counts for the process's cgroup, to free; or NULL. */
char *process_cpu_stat_path(int32_t pid);

/* How many periods that cgroup has been throttled in; 0 if unknown. @path may be NULL. */
uint64_t cpu_stat_throttled_periods(const char *path);
