// SPDX-License-Identifier: GPL-2.0-only
/*
 * How a source or an add-on takes part in a run. Everything happens on one thread, in the order
 * of the members below, and any member may be NULL. Returning false ends the run with that error;
 * what was recorded until then stays readable.
 */
#pragma once

#include "util/perfdata/write/writer.h"

struct run;
struct plan;

struct observed_record {
	size_t event; /* its position in the plan */
	const struct perf_event_attr *attr; /* as it was opened */
	struct record record; /* without its trailer; the bytes last only for the call */
	struct record_trailer origin; /* also for a sample */
};

struct run_hook {
	void *self;
	/* The events may yet be refused. The place for run_set_environment(). */
	bool (*prepare)(void *self, struct run *run, struct error *err);
	/* The events are open and the file has no records yet: set what a pipe must have early. */
	bool (*start)(void *self, struct run *run, struct error *err);
	/*
	 * Each kernel record, in time order across all rings. The COMM and MMAP2 records of tasks
	 * that ran before the recording come first, with time 0. Sorting costs, so a run without
	 * this member in any hook does not sort.
	 */
	bool (*observe)(void *self, struct run *run, const struct observed_record *record,
			struct error *err);
	/*
	 * Called when sampling begins, then at the time that it stores in @next_ns, which starts as
	 * UINT64_MAX for never. Both are on the clock of run_now_ns(). A tick drains no ring.
	 */
	bool (*tick)(void *self, struct run *run, uint64_t now_ns, uint64_t *next_ns,
		     struct error *err);
	/* Every record has been observed. The place for last samples, extensions and notes. */
	bool (*finish)(void *self, struct run *run, struct notes *notes, struct error *err);
	/* Always called, even for a plan that never ran. */
	void (*free)(void *self);
};

const struct plan *run_plan(const struct run *run);

/* Sets a variable for the command alone. Copies both texts. */
void run_set_environment(struct run *run, const char *name, const char *value);

/* From start() on. For features and extensions. */
struct writer *run_writer(struct run *run);

/* The time on CLOCK_MONOTONIC_RAW. */
uint64_t run_now_ns(void);

/*
 * Add this to such a time to get the recording's. It is 0 unless the source has an AUX area. Then
 * the two clocks drift apart, and each call measures afresh.
 */
int64_t run_clock_offset_ns(const struct run *run);

/*
 * Writes a sample of the EVENT_DERIVED at position @event, filling in its id. Its time must not
 * be before that of the last record observed. A failure to write ends the run later.
 */
void run_add_sample(struct run *run, size_t event, uint16_t misc,
		    const struct sample_record *sample);
