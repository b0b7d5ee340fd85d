// SPDX-License-Identifier: GPL-2.0-only
/*
 * EXTENSION_THREAD_TIMES: what polling /proc showed of the recorded threads. It holds observations
 * only; the reports decide what they mean.
 *
 * Version 1 is six lists, in the order of struct thread_times. Each is u64 count, u64 words of an
 * item, then the items, which are the structs below. Every member is a u64, and times are on the
 * recording's clock. A later version may append words to an item, and lists.
 */
#pragma once

#include "util/perfdata/write/writer.h"

enum {
	STACK_DEPTH = 16,
	FUTEX_VALUE_OTHER = 4, /* stands for all values but 0 to 3 and UINT32_MAX */
};

struct cpu_usage {
	uint64_t user_ns, kernel_ns, faults, major_faults; /* @faults includes the major ones */
};

struct polled_run {
	uint64_t from_ns, until_ns;
	uint64_t allowed_cpus; /* of the first thread; 0 if unknown */
	uint64_t throttled_periods; /* in which its cgroup used up its CPU quota */
	uint64_t has_usage;
	struct cpu_usage usage; /* of the processes and their reaped children, polled or not */
	uint64_t waits_denied; /* the system calls of some sleeping threads could not be read */
	uint64_t cut; /* a limit left out threads or waits */
	uint64_t samples_faults; /* false without perf events, or descriptors for them */
	uint64_t by_ptrace; /* its samples fall in the kernel's time too, at the way back from it */
	uint64_t page_size;
	uint64_t fault_cost_ns; /* of mapping, touching and unmapping a page here; 0 if not timed */
};

struct polled_thread {
	uint64_t pid, tid;
	uint64_t from_ns, until_ns; /* its life, within the recording */
	uint64_t seen_ns; /* the part of that, up to the last poll, which the rest covers */
	uint64_t running_ns, queued_ns; /* the scheduler's counts: on a CPU, and waiting for one */
	struct cpu_usage usage; /* in whole clock ticks, so only the ratio of the times is of use */
	uint64_t polls;
	uint64_t asleep_ns; /* each poll that found it asleep adds the time since the one before */
};

/* An instruction's address, then the return addresses. Unused words are 0. */
struct polled_stack {
	uint64_t frames[STACK_DEPTH];
};

/* The polls that found one thread in the same futex call, with the same holder. */
struct futex_wait {
	struct {
		uint64_t thread, stack; /* positions in their lists */
		uint64_t address, operation, value; /* the call's first arguments */
		uint64_t holder_tid; /* where a glibc lock would keep it; 0 if that is no thread's
					id */
		uint64_t holder_stack; /* 1 + a position; 0 if the holder was running */
		uint64_t holder_asleep; /* in a system call */
	} key;
	uint64_t first_ns;
	uint64_t polls, asleep_ns; /* as for a thread */
};

/* A holder that was running: the recording's samples from that time say where. */
struct running_hold {
	uint64_t wait; /* a position */
	uint64_t from_ns, until_ns; /* it held the lock at both times, and the waiter slept on */
};

/* An even sample of the page faults in user code. */
struct fault_sample {
	uint64_t tid, time_ns, address, stack;
	uint64_t faults; /* that it stands for */
};

/* Zeroed is empty. */
struct thread_times {
	struct polled_run run; /* a list of one */
	ARRAY(struct polled_thread) threads;
	ARRAY(struct polled_stack) stacks;
	ARRAY(struct futex_wait) waits;
	ARRAY(struct running_hold) holds;
	ARRAY(struct fault_sample) faults;
};

void thread_times_write(struct writer *writer, const struct thread_times *times);

/*
 * False if the recording has none; also, with a warning, if they are damaged. On success every
 * position is within its list.
 */
bool thread_times_read(const struct perfdata *file, struct thread_times *times,
		       struct notes *notes);

void thread_times_fini(struct thread_times *times);
