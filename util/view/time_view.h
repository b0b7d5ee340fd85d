// SPDX-License-Identifier: GPL-2.0-only
/*
 * Where the threads' time went, and the locks that they slept on, as every renderer sees them.
 * Strings are raw text from the recording, and NULL where unknown.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "util/view/report_origin.h"

/* A place in the program's own code. */
struct code_site {
	const char *symbol, *srcline;
	const char *inside; /* of a holder: the function further in, where it was at the time */
	bool asleep; /* of a holder: in a system call */
	bool approximate; /* of a holder: the hold was too brief, so this is from a sample beside it
			   */
	double share;
};

struct code_sites {
	const struct code_site *items; /* the largest share first */
	size_t count;
};

struct waited_lock {
	const char *data; /* "db.mutex"; else its allocation site */
	const char *kind; /* "mutex" */
	const char *alloc_site;
	int32_t pid;
	uint64_t address;
	double wait_seconds;
	uint64_t polls; /* that found a thread waiting for it */
	size_t waiting_threads;
	struct code_sites waiters, holders; /* in shares of the wait */
	const char *why_no_holder; /* a sentence, if the holders explain less than half of it */
};

struct lock_view {
	struct report_origin origin;
	bool measured; /* whether the recording could have shown lock waits */
	const struct waited_lock *locks; /* the longest wait first */
	size_t lock_count;
	double wait_seconds, working_seconds; /* of all threads */
};

enum thread_state {
	STATE_USER,
	STATE_KERNEL,
	STATE_LOCK_WAIT,
	STATE_OTHER_WAIT,
	STATE_RUNNABLE, /* without a CPU */
	STATE_UNSEEN, /* off the CPU, in a thread that was polled too seldom or not at all */
	STATE_COUNT,
};

/* Of a thread, a pool of threads, or all. */
struct time_split {
	const char *name;
	int32_t pid, tid; /* 0 unless it is one thread */
	size_t threads;
	double seconds[STATE_COUNT];
};

static inline double time_split_cpu(const struct time_split *split)
{
	return split->seconds[STATE_USER] + split->seconds[STATE_KERNEL];
}

/* The time in which the threads had work to do. */
static inline double time_split_working(const struct time_split *split)
{
	return time_split_cpu(split) + split->seconds[STATE_LOCK_WAIT] +
	       split->seconds[STATE_RUNNABLE];
}

static inline double time_split_total(const struct time_split *split)
{
	return time_split_working(split) + split->seconds[STATE_OTHER_WAIT] +
	       split->seconds[STATE_UNSEEN];
}

struct faulted_memory {
	const char *data; /* a variable, "allocated at a.c:9", or a mapping */
	const char *alloc_site;
	double share;
};

struct page_faults {
	uint64_t count, major;
	double kernel_seconds; /* an estimate */
	struct code_sites sites; /* in shares of the faults in user code */
	bool sites_estimated; /* from where the threads were sampled, and not from the faults */
	const struct faulted_memory *memory; /* the largest share first */
	size_t memory_count;
	const char *advice; /* NULL if they cost too little to bother */
};

enum cause_kind {
	CAUSE_FALSE_SHARING,
	CAUSE_TRUE_SHARING,
	CAUSE_LOCK_WAITS,
	CAUSE_PAGE_FAULTS,
	CAUSE_TOO_FEW_CPUS,
	CAUSE_COUNT,
};

struct time_cause {
	enum cause_kind kind;
	double share; /* of the working time; of the samples, if there are no thread times */
	const char *explanation;
	const char *command; /* that shows more */
};

struct summary_view {
	struct report_origin origin;
	struct time_cause causes[CAUSE_COUNT]; /* the main one first */
	size_t cause_count;
	const char *why_no_cause; /* sentences, if there is none */
	bool saw_everything; /* no kind of cause could have gone unseen */

	bool has_times; /* the rest is empty without */
	double elapsed_seconds;
	uint64_t allowed_cpus, throttled_periods;
	struct time_split all;
	const struct time_split *threads, *pools; /* the most working time first */
	size_t thread_count, pool_count;
	struct page_faults faults;
	struct lock_view locks;
};
