// SPDX-License-Identifier: GPL-2.0-only
/* The way of a record from the hook that produced it to the observers and the file. */
#pragma once

#include "util/perfdata/extensions/overhead.h"
#include "util/record/describe/binaries.h"
#include "util/record/run/record_filter.h"
#include "util/record/run/time_queue.h"

struct child_process {
	uint64_t key; /* its pid */
	bool running;
};

struct intake {
	struct run *run;
	struct writer *writer;
	struct overhead overhead;
	struct binaries binaries;
	struct record_filter filter;
	struct hash_table children; /* that were forked during the recording */
	bool is_later_part;
	bool sorts;
	struct time_queue queue;
	struct buffer out; /* for the file, this round */
	uint64_t latest_ns; /* of what has been written */
	uint64_t marked_ns; /* the same, at the last FINISHED_ROUND */
	bool failed;
	struct error failure; /* the first, of an observer */
};

/* Takes @writer over. */
void intake_init(struct intake *intake, struct run *run, struct writer *writer);

/* Frees the writer, and takes @writer over, which may be NULL until the next call. */
void intake_change_writer(struct intake *intake, struct writer *writer);

/* Takes the records that describe what existed before the file. Observers see the first file's. */
void intake_add_initial_records(struct intake *intake, const struct buffer *records);

/* Takes one record. If records are sorted, it waits for intake_release(). */
void intake_add_record(struct intake *intake, const void *bytes, size_t size);

/* Appends a derived sample, which is neither sorted nor observed. */
void intake_add_sample(struct intake *intake, const struct event *event, uint16_t misc,
		       struct sample_record sample);

/* Passes on the records up to @horizon_ns, in time order, and ends a round in the file. */
bool intake_release(struct intake *intake, uint64_t horizon_ns, struct error *err);

/* Writes what has been appended since. */
bool intake_flush(struct intake *intake, struct error *err);

void intake_fini(struct intake *intake);
