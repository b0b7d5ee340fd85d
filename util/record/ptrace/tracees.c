// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/ptrace/tracees.h"

#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>

#include "util/base/clock.h"
#include "util/base/scoped.h"
#include "util/record/describe/processes.h"
#include "util/record/hook.h"

enum {
	/* Fields of /proc/TID/stat, numbered as in proc(5). */
	STAT_STATE = 3,
	STAT_MAPPED_BYTES = 23,
	STAT_CPU = 39,
	/* A mapping may be replaced by one of the same size, which only reading them all shows. */
	MAPPINGS_LIFETIME_NS = 100000000,
	REST_PER_NS_SPENT = 50,
	FREE_READINGS = 4, /* a program maps most at its start, and may end soon after */
};

/* The position of the first thread whose tid is at least @tid. */
static size_t position_of(const struct tracees *tracees, int32_t tid)
{
	size_t low = 0, high = tracees->list.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (tracees->list.items[middle]->tid < tid)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct tracee *tracees_find(const struct tracees *tracees, int32_t tid)
{
	size_t at = position_of(tracees, tid);

	return at < tracees->list.count && tracees->list.items[at]->tid == tid ?
		       tracees->list.items[at] :
		       NULL;
}

static struct record_trailer trailer_of(const struct tracees *tracees, const struct tracee *thread,
					uint64_t time_ns)
{
	return (struct record_trailer){ time_ns, tracees->tracking->ids.items[0],
					thread->process->pid, thread->tid, thread->cpu };
}

/* Mappings */

struct mappings_reading {
	struct tracees *tracees;
	struct record_trailer who;
	const struct known_mapping *old, *old_end; /* those that are not yet passed */
	ARRAY(struct known_mapping) fresh;
	bool silent;
};

static void take_mapping(void *context, const struct mapped_range *range)
{
	struct mappings_reading *reading = context;
	struct known_mapping fresh = { range->start, range->start + range->size, range->file_offset,
				       range->inode, range->prot };

	while (reading->old != reading->old_end && reading->old->start < fresh.start)
		reading->old++;
	const struct known_mapping *old = reading->old;
	bool known = old != reading->old_end && old->start == fresh.start &&
		     old->end == fresh.end && old->offset == fresh.offset &&
		     old->inode == fresh.inode && old->prot == fresh.prot;

	ARRAY_PUSH(&reading->fresh, fresh);
	if (!known && !reading->silent)
		encode_mmap2(&reading->tracees->records, &reading->tracees->tracking->attr,
			     &reading->who, range);
}

/* A new mapping is dated as early as it can have come, so that it covers the samples since. */
static void read_mappings(struct tracees *tracees, const struct tracee *thread, bool silent)
{
	struct traced_process *process = thread->process;
	uint64_t began_ns = run_now_ns(), began_cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);

	ARRAY_RESERVE(&process->mappings, 1);
	struct mappings_reading reading = {
		.tracees = tracees,
		.who = trailer_of(tracees, thread, MAX(process->mappings_ns, tracees->horizon_ns)),
		.old = process->mappings.items,
		.old_end = process->mappings.items + process->mappings.count,
		.silent = silent,
	};

	process_visit_mappings(process->pid, thread->tid, take_mapping, &reading);
	ARRAY_FREE(&process->mappings);
	memcpy(&process->mappings, &reading.fresh, sizeof(process->mappings));
	process->mappings_changed = false;
	process->readings += process->readings < FREE_READINGS;
	process->mappings_ns = began_ns;
	process->rests_until_ns =
		began_ns + (clock_ns(CLOCK_THREAD_CPUTIME_ID) - began_cpu_ns) * REST_PER_NS_SPENT;
}

static int compare_with_mapping(const void *addr, const void *mapping)
{
	const struct known_mapping *known = mapping;
	uint64_t wanted = *(const uint64_t *)addr;

	return wanted < known->start ? -1 : wanted >= known->end;
}

static bool has_code_at(const struct traced_process *process, uint64_t ip)
{
	const struct known_mapping *found =
		process->mappings.count ?
			bsearch(&ip, process->mappings.items, process->mappings.count,
				sizeof(*found), compare_with_mapping) :
			NULL;

	return found && found->prot & PROT_EXEC;
}

void tracees_update_mappings(struct tracees *tracees, const struct tracee *thread, uint64_t ip)
{
	struct traced_process *process = thread->process;
	uint64_t now_ns = run_now_ns();

	process->mappings_changed |= ip && (!has_code_at(process, ip) ||
					    now_ns > process->mappings_ns + MAPPINGS_LIFETIME_NS);
	if (process->mappings_changed &&
	    (now_ns >= process->rests_until_ns || process->readings < FREE_READINGS))
		read_mappings(tracees, thread, false);
}

/* Polling */

/* An open file is read in a fraction of the time. */
static bool read_kept(const struct tracee *thread, int *fd, const char *name, char *text,
		      size_t room)
{
	if (*fd < 0) {
		SCOPED_FREE char *path =
			xasprintf("/proc/%d/task/%d/%s", thread->process->pid, thread->tid, name);

		*fd = open(path, O_RDONLY | O_CLOEXEC);
	}
	ssize_t size = *fd < 0 ? -1 : pread(*fd, text, room - 1, 0);

	text[MAX(size, 0)] = '\0';
	return size > 0;
}

static void close_kept(struct tracee *thread)
{
	scoped_close(&thread->stat_fd);
	scoped_close(&thread->schedstat_fd);
	thread->stat_fd = thread->schedstat_fd = -1;
}

/* The file reads "RUNNING_NS WAITING_NS TURNS". A kernel that keeps no count has zeros, or no file.
 */
bool tracees_poll_usage(struct tracees *tracees, struct tracee *thread)
{
	struct schedstat before = thread->usage, *now = &thread->usage;
	char text[96], *rest = text;

	if (!read_kept(thread, &thread->schedstat_fd, "schedstat", text, sizeof(text)))
		return true;
	now->running_ns = strtoull(rest, &rest, 10);
	strtoull(rest, &rest, 10);
	now->turns = strtoull(rest, NULL, 10);
	tracees->running_ns += now->running_ns - MIN(before.running_ns, now->running_ns);
	return !now->turns || now->turns != before.turns || now->running_ns != before.running_ns;
}

static const char *skip_fields(const char *field, unsigned count)
{
	for (; count && *field; field++)
		count -= *field == ' ';
	return field;
}

/* The file reads "TID (NAME) STATE ...", and the name may hold any character. */
static bool read_state(struct tracee *thread, bool *runnable)
{
	char text[1024];

	if (!read_kept(thread, &thread->stat_fd, "stat", text, sizeof(text)))
		return false;
	const char *name = strchr(text, '('), *name_end = strrchr(text, ')');

	if (!name || !name_end)
		return false;
	const char *state = skip_fields(name_end, 1);
	const char *mapped = skip_fields(state, STAT_MAPPED_BYTES - STAT_STATE);
	uint64_t mapped_bytes = strtoull(mapped, NULL, 10);

	snprintf(thread->name, sizeof(thread->name), "%.*s", (int)(name_end - name - 1), name + 1);
	thread->cpu = strtol(skip_fields(mapped, STAT_CPU - STAT_MAPPED_BYTES), NULL, 10);
	*runnable = *state == 'R';
	/* A thread that is ending shows none. */
	if (mapped_bytes) {
		thread->process->mappings_changed |= mapped_bytes != thread->process->mapped_bytes;
		thread->process->mapped_bytes = mapped_bytes;
	}
	return true;
}

static void write_name(struct tracees *tracees, const struct tracee *thread, uint16_t misc,
		       uint64_t time_ns)
{
	struct record_trailer who = trailer_of(tracees, thread, time_ns);

	encode_comm(&tracees->records, &tracees->tracking->attr, &who, misc, thread->name);
}

bool tracees_poll_state(struct tracees *tracees, struct tracee *thread)
{
	char before[sizeof(thread->name)];
	bool runnable = false;

	memcpy(before, thread->name, sizeof(before));
	if (read_state(thread, &runnable) && strcmp(before, thread->name) != 0)
		write_name(tracees, thread, 0, run_now_ns());
	return runnable;
}

/* Births and deaths */

static struct traced_process *find_process(const struct tracees *tracees, int32_t pid)
{
	const struct tracee *leader = tracees_find(tracees, pid);

	if (leader)
		return leader->process;
	ARRAY_FOR_EACH(thread, &tracees->list)
		if ((*thread)->process->pid == pid)
			return (*thread)->process;
	return NULL;
}

static struct tracee *add_thread(struct tracees *tracees, int32_t pid, int32_t tid)
{
	struct traced_process *process = find_process(tracees, pid);
	struct tracee *thread = xcalloc(1, sizeof(*thread));
	size_t at = position_of(tracees, tid), after = tracees->list.count - at;
	uint64_t now_ns = run_now_ns();

	assert(!tracees_find(tracees, tid));
	if (!process) {
		process = xcalloc(1, sizeof(*process));
		*process = (struct traced_process){ .pid = pid, .mappings_ns = now_ns };
	}
	process->threads++;
	*thread = (struct tracee){ .tid = tid,
				   .process = process,
				   .stat_fd = -1,
				   .schedstat_fd = -1,
				   .polled_ns = now_ns,
				   .active_ns = now_ns };
	ARRAY_PUSH(&tracees->list, NULL);
	memmove(tracees->list.items + at + 1, tracees->list.items + at,
		after * sizeof(struct tracee *));
	tracees->list.items[at] = thread;
	return thread;
}

struct tracee *tracees_add_existing(struct tracees *tracees, int32_t pid, int32_t tid)
{
	struct tracee *thread = add_thread(tracees, pid, tid);
	bool runnable;

	read_state(thread, &runnable);
	tracees_poll_usage(tracees, thread);
	if (thread->process->threads == 1)
		read_mappings(tracees, thread, true);
	return thread;
}

/* A new thread may report before its creator does. Its process's leader then stands in. */
struct tracee *tracees_add_new(struct tracees *tracees, int32_t tid, const struct tracee *creator)
{
	struct task_status status;

	if (!task_status_read(&status, tid) || status.tracer != getpid())
		return NULL;
	int32_t parent_pid = status.pid == tid ? status.parent_pid : status.pid;

	creator = creator ? creator : tracees_find(tracees, parent_pid);
	struct task_change fork = { PERF_RECORD_FORK, 0,
				    creator ? creator->process->pid : parent_pid,
				    creator ? creator->tid : parent_pid };
	struct tracee *thread = add_thread(tracees, status.pid, tid);
	struct record_trailer who = trailer_of(tracees, thread, thread->polled_ns);

	encode_task_change(&tracees->records, &tracees->tracking->attr, &who, &fork);
	if (creator)
		memcpy(thread->name, creator->name, sizeof(thread->name));
	return thread;
}

void tracees_note_exec(struct tracees *tracees, struct tracee *thread, int32_t former_tid)
{
	struct traced_process *process = thread->process;
	struct tracee *former = tracees_find(tracees, former_tid);
	bool runnable;

	if (former && former != thread) {
		thread->usage = former->usage;
		tracees_remove(tracees, former, true);
		close_kept(thread);
	}
	thread->repair = (struct call_repair){ 0 };
	thread->slots = (struct debug_slots){ 0 };
	read_state(thread, &runnable);
	process->held_back = false;
	process->mappings.count = 0;
	process->mappings_changed = true;
	process->mappings_ns = run_now_ns();
	process->readings = 0;
	write_name(tracees, thread, PERF_RECORD_MISC_COMM_EXEC, process->mappings_ns);
}

void tracees_remove(struct tracees *tracees, struct tracee *thread, bool has_ended)
{
	struct traced_process *process = thread->process;
	struct record_trailer who = trailer_of(tracees, thread, run_now_ns());
	struct task_change end = { PERF_RECORD_EXIT, 0, process->pid, process->pid };
	size_t at = position_of(tracees, thread->tid);

	assert(tracees->list.items[at] == thread);
	if (has_ended)
		encode_task_change(&tracees->records, &tracees->tracking->attr, &who, &end);
	memmove(tracees->list.items + at, tracees->list.items + at + 1,
		(--tracees->list.count - at) * sizeof(struct tracee *));
	close_kept(thread);
	free(thread);
	if (--process->threads)
		return;
	ARRAY_FREE(&process->mappings);
	free(process);
}
