// SPDX-License-Identifier: GPL-2.0-only
/*
 * The one interface for whatever produces records. A run knows only the command, the clock and the
 * file; perf's rings, the samplers and the heap tracker are each a hook in its plan.
 *
 * A hook that has records of its own hands them over in drain(), in any order, and the run sorts
 * them. One that derives samples from the others' records, or that polls, writes them from
 * observe() or tick().
 *
 * Everything happens on one thread, in the order of the members below, and any member may be NULL.
 * Returning false ends the run with that error; what was recorded until then stays readable.
 */
#pragma once

#include <poll.h>

#include "util/perfdata/write/writer.h"

struct overhead;
struct plan;
struct run;
struct rusage;
struct targets;

struct observed_record {
	size_t event; /* its position in the plan */
	const struct perf_event_attr *attr; /* as it was opened */
	struct record record; /* without its trailer; the bytes last only for the call */
	struct record_trailer origin; /* also for a sample */
};

struct poll_list {
	ARRAY(struct pollfd) fds;
};

struct run_hook {
	void *self;
	/* Before the command is forked. The place for run_set_environment(). */
	bool (*prepare)(void *self, struct run *run, struct error *err);
	/* The targets are known, and the command is held back. Nothing has been written yet. An
	 * error with EPERM says that another source is to be tried. */
	bool (*open)(void *self, struct run *run, struct error *err);
	/*
	 * The file exists and has no records yet: set what a pipe must have early, and begin to
	 * follow tasks and mappings. Warnings go to run_notes().
	 */
	bool (*start)(void *self, struct run *run, struct error *err);
	/* --delay has passed, or --control has enabled sampling for the first time. */
	void (*begin_sampling)(void *self, struct run *run);
	/* For a source, from then on: it is to pause, or to go on. It still follows the tasks. */
	void (*pause)(void *self, bool paused);

	/* Before each sleep: appends descriptors. Any event on one brings on a drain. */
	void (*list_descriptors)(void *self, struct poll_list *list);
	/* After each sleep, with the descriptors that it appended. */
	void (*wake)(void *self, struct run *run, const struct pollfd *own);
	/*
	 * Hands over its records with run_add_record(). If some from before @horizon_ns may still
	 * come, it lowers that time. The last call follows stop(), and must hand over everything.
	 */
	bool (*drain)(void *self, struct run *run, uint64_t *horizon_ns, struct error *err);
	/*
	 * Each record that any hook handed over, in time order. The COMM and MMAP2 records of tasks
	 * that ran before the recording come first, with time 0. Sorting costs, so a run without
	 * this member in any hook does not sort.
	 */
	bool (*observe)(void *self, struct run *run, const struct observed_record *record,
			struct error *err);
	/*
	 * Called when sampling begins, then at the time that it stores in @next_ns, which starts as
	 * UINT64_MAX for never. Both are on the clock of run_now_ns(). A tick brings on no drain.
	 */
	bool (*tick)(void *self, struct run *run, uint64_t now_ns, uint64_t *next_ns,
		     struct error *err);

	/*
	 * Another file is to follow, and each must stand alone. The first writes into the old one
	 * what finish() writes into the last; the second, into the new one, what start() wrote into
	 * the first.
	 */
	void (*end_part)(void *self, struct run *run);
	bool (*begin_part)(void *self, struct run *run, struct error *err);

	/* Stops producing, and leaves the targets alone. The command may still be running. */
	void (*stop)(void *self, struct run *run);
	/* Every record has been observed. The place for last samples, extensions and notes. */
	bool (*finish)(void *self, struct run *run, struct notes *notes, struct error *err);
	/* Always called, even for a plan that never ran. */
	void (*free)(void *self);
};

const struct plan *run_plan(const struct run *run);

/* The time on CLOCK_MONOTONIC_RAW. */
uint64_t run_now_ns(void);

/*
 * Add this to such a time to get the recording's. It is 0 unless -k or an AUX area gives
 * the recording another clock. The two then drift apart, and each call measures afresh.
 */
int64_t run_clock_offset_ns(const struct run *run);

/* For prepare(). Sets a variable for the command alone. Copies both texts. */
void run_set_environment(struct run *run, const char *name, const char *value);

/* For prepare(). Lets the process @pid trace the command. */
void run_admit_tracer(struct run *run, int32_t pid);

/* From open() on. The tasks at the start; FORK and EXIT records tell the rest. */
const struct targets *run_targets(const struct run *run);

/* For open(). An id that the kernel gave to the event at position @event in the plan. */
void run_add_event_id(struct run *run, size_t event, uint64_t id);

/* The rest is for start() and later. */

/* The plan's events, in its order. One that the kernel gave no id has a made-up one. */
const struct events *run_events(const struct run *run);

/* For features, extensions and trace data. */
struct writer *run_writer(struct run *run);

/* Shown when the recording has ended. */
struct notes *run_notes(struct run *run);

/* The account of cost and loss, since the start. The run itself counts samples and times. */
struct overhead *run_overhead(struct run *run);

/* For drain(). Takes a whole record, as the kernel would write it for one of run_events(). */
void run_add_record(struct run *run, const void *record, size_t size);

/* The time of the latest record that has been written. */
uint64_t run_latest_ns(const struct run *run);

/*
 * Writes a sample of the EVENT_DERIVED at position @event, filling in its id. Its time must not
 * be before that of the last record observed. A failure to write ends the run later.
 */
void run_add_sample(struct run *run, size_t event, uint16_t misc,
		    const struct sample_record *sample);

/* For stop() and finish(): what the command and its reaped children used. NULL until it has ended.
 */
const struct rusage *run_command_usage(const struct run *run);

/* For the user. Time while it is disabled is not part of the recording. */
void run_enable_sampling(struct run *run, bool enabled);

/* For a sampler that saves cost, and lets other samples stand for the time in between. */
void run_pause_sampling(struct run *run, bool paused);

/* Ends the recording as --duration does. */
void run_end(struct run *run);

/* Every sampled thread has ended. That ends a recording of running processes. */
void run_note_targets_ended(struct run *run);
