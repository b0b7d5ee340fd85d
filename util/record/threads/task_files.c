// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/threads/task_files.h"

#include <fcntl.h>
#include <stdio.h>

#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/base/scoped.h"
#include "util/record/sysfs.h"

enum {
	TEXT_SIZE = 1024,
	/* Of the numbers in a stat file, counted from the one after the state's letter. */
	STAT_MINOR_FAULTS = 6,
	STAT_MAJOR_FAULTS = 8,
	STAT_USER_TICKS = 10,
	STAT_KERNEL_TICKS = 11,
	STAT_NUMBERS = 14,
};

static int open_file(struct live_task task, const char *name)
{
	char path[64];

	if (task.tid)
		snprintf(path, sizeof(path), "/proc/%d/task/%d/%s", task.pid, task.tid, name);
	else
		snprintf(path, sizeof(path), "/proc/%d/%s", task.pid, name);
	return open(path, O_RDONLY | O_CLOEXEC);
}

/* The kernel writes the text afresh for each read from the start. */
static bool read_text(struct task_files *task, enum task_file file, char text[TEXT_SIZE])
{
	static const char *const names[TASK_FILE_COUNT] = { "schedstat", "syscall", "stat" };

	if (!task->fds[file])
		task->fds[file] = open_file(task->id, names[file]) + 1;
	ssize_t size = task->fds[file] ? pread(task->fds[file] - 1, text, TEXT_SIZE - 1, 0) : -1;

	if (!task->stay_open)
		task_files_fini(task);
	text[MAX(size, 0)] = '\0';
	return size > 0;
}

void task_files_fini(struct task_files *files)
{
	for (int file = 0; file < TASK_FILE_COUNT; file++) {
		if (files->fds[file])
			close(files->fds[file] - 1);
		files->fds[file] = 0;
	}
}

/* Decimal, or hexadecimal after 0x. Returns how many there were, up to @room. */
static size_t parse_numbers(const char *text, uint64_t *numbers, size_t room)
{
	size_t count = 0;

	for (char *end; count < room; text = end, count++) {
		numbers[count] = strtoull(text, &end, 0);
		if (end == text)
			break;
	}
	return count;
}

bool task_read_schedule(struct task_files *task, struct task_schedule *schedule)
{
	char text[TEXT_SIZE];
	uint64_t numbers[3];

	if (!read_text(task, TASK_FILE_SCHEDSTAT, text) || parse_numbers(text, numbers, 3) < 3)
		return false;
	*schedule = (struct task_schedule){ numbers[0], numbers[1], numbers[2] };
	return true;
}

/* Returns the state's letter, or 0. The name before it may hold anything, brackets too. */
static char read_stat(struct task_files *task, uint64_t numbers[STAT_NUMBERS])
{
	char text[TEXT_SIZE];
	const char *name_end = read_text(task, TASK_FILE_STAT, text) ? strrchr(text, ')') : NULL;

	if (!name_end || strlen(name_end) < 3 ||
	    parse_numbers(name_end + 3, numbers, STAT_NUMBERS) < STAT_NUMBERS)
		return 0;
	return name_end[2];
}

static bool read_state_letter(struct task_files *task, struct task_state *state)
{
	uint64_t numbers[STAT_NUMBERS];
	char letter = read_stat(task, numbers);

	state->activity = letter == 'R' ? TASK_RUNNABLE : TASK_ASLEEP_UNSEEN;
	return letter && letter != 'Z' && letter != 'X';
}

/* "running", "-1 SP PC", or the call's number, six arguments, SP and PC. */
bool task_read_state(struct task_files *task, struct task_state *state)
{
	char text[TEXT_SIZE];
	uint64_t numbers[9];

	*state = (struct task_state){ TASK_RUNNABLE };
	if (!read_text(task, TASK_FILE_SYSCALL, text))
		return read_state_letter(task, state);
	size_t count = parse_numbers(text, numbers, COUNT_OF(numbers));

	if (count < 3)
		return true;
	state->activity = count == COUNT_OF(numbers) ? TASK_IN_CALL : TASK_BLOCKED;
	state->call = (long)numbers[0];
	if (state->activity == TASK_IN_CALL)
		memcpy(state->arguments, numbers + 1, sizeof(state->arguments));
	state->sp = numbers[count - 2];
	state->ip = numbers[count - 1];
	/* A zombie has no registers. */
	return state->ip || read_state_letter(task, state);
}

static uint64_t ticks_to_ns(uint64_t ticks)
{
	return ticks * (NS_PER_SECOND / sysconf(_SC_CLK_TCK));
}

bool task_read_usage(struct task_files *task, struct cpu_usage *usage)
{
	uint64_t stat[STAT_NUMBERS];

	if (!read_stat(task, stat))
		return false;
	*usage = (struct cpu_usage){ ticks_to_ns(stat[STAT_USER_TICKS]),
				     ticks_to_ns(stat[STAT_KERNEL_TICKS]),
				     stat[STAT_MINOR_FAULTS] + stat[STAT_MAJOR_FAULTS],
				     stat[STAT_MAJOR_FAULTS] };
	return true;
}

/* The children's faults follow each count of the process's own; their times follow both. */
bool process_add_usage(int32_t pid, struct cpu_usage *usage)
{
	uint64_t stat[STAT_NUMBERS];

	if (!read_stat(&(struct task_files){ { pid } }, stat))
		return false;
	uint64_t major = stat[STAT_MAJOR_FAULTS] + stat[STAT_MAJOR_FAULTS + 1];

	usage->user_ns += ticks_to_ns(stat[STAT_USER_TICKS] + stat[STAT_USER_TICKS + 2]);
	usage->kernel_ns += ticks_to_ns(stat[STAT_KERNEL_TICKS] + stat[STAT_KERNEL_TICKS + 2]);
	usage->faults += stat[STAT_MINOR_FAULTS] + stat[STAT_MINOR_FAULTS + 1] + major;
	usage->major_faults += major;
	return true;
}

/* Version 1 has a line "3:cpu,cpuacct:/path"; version 2, only "0::/path". */
char *process_cpu_stat_path(int32_t pid)
{
	static const struct {
		const char *mark, *hierarchy;
	} forms[] = { { ":cpu:", "/cpu" }, { ":cpu,cpuacct:", "/cpu" }, { "0::", "" } };
	SCOPED_FREE char *name = xasprintf("/proc/%d/cgroup", pid);
	SCOPED_FREE char *text = file_read_text(name, 1 << 16);

	for (size_t i = 0; text && i < COUNT_OF(forms); i++) {
		const char *path = strstr(text, forms[i].mark);

		if (!path)
			continue;
		path += strlen(forms[i].mark);
		return sysfs_path("fs/cgroup%s%.*s/cpu.stat", forms[i].hierarchy,
				  (int)strcspn(path, "\n"), path);
	}
	return NULL;
}

uint64_t cpu_stat_throttled_periods(const char *path)
{
	static const char key[] = "nr_throttled ";
	SCOPED_FREE char *text = path ? file_read_text(path, 1 << 16) : NULL;
	const char *line = text ? strstr(text, key) : NULL;

	return line ? strtoull(line + strlen(key), NULL, 10) : 0;
}
