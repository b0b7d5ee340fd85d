// SPDX-License-Identifier: GPL-2.0-only
/*
 * Follows threads through /proc, which needs no privilege and does not stop them. A poll of a
 * thread reads the scheduler's exact counts, and samples what it is doing: if it sleeps on a futex,
 * its stack, and the holder that a glibc lock names. All times are on the recording's clock.
 */
#pragma once

#include "util/record/threads/stack_table.h"

/* A running holder that is being looked at again, to learn for how long it keeps the lock. */
struct hold_check {
	struct running_hold hold;
	uint64_t holder_address;
	uint64_t waiter_slices;
	unsigned checks_left; /* 0 if there is none */
};

/* Set @times and @stacks, and zero the rest. */
struct thread_poller {
	struct thread_times *times; /* gets the threads and holds at once, the waits at the end */
	struct stack_table *stacks;
	ARRAY(struct thread_progress) progress; /* parallel to times->threads */
	struct hash_table by_tid;
	ARRAY(uint32_t) live; /* positions, polled in turn */
	size_t next_live, open_count;
	size_t runnable_count; /* as last seen, or not yet polled */
	struct hash_table waits;
	struct hold_check check;
	uint64_t holds_offered;
	unsigned random;
};

/* A thread that began at @time_ns. If it began earlier, its first poll only takes a baseline. */
void thread_poller_add(struct thread_poller *poller, struct live_task task, uint64_t time_ns,
		       bool is_new);
void thread_poller_end(struct thread_poller *poller, int32_t tid, uint64_t time_ns);

/* Polls the next live threads in turn, up to @most. */
void thread_poller_poll(struct thread_poller *poller, size_t most, uint64_t now_ns);

/* How soon after the last call thread_poller_check_hold() is due; 0 if it is not. */
uint64_t thread_poller_check_delay_ns(const struct thread_poller *poller);
void thread_poller_check_hold(struct thread_poller *poller, uint64_t now_ns);

/* Completes @times, whose run must have its span. */
void thread_poller_finish(struct thread_poller *poller);
/* After that: empties what it filled, and goes on with the threads that are still alive. */
void thread_poller_restart(struct thread_poller *poller);
void thread_poller_fini(struct thread_poller *poller);
