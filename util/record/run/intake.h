// SPDX-License-Identifier: GPL-2.0-only
/* The way of a record from a ring to the meter, the hooks and the file. */
#pragma once

#include "util/record/describe/binaries.h"
#include "util/record/run/meter.h"
#include "util/record/run/sample_filter.h"
#include "util/record/run/time_queue.h"

struct intake {
	struct run *run; /* for the hooks */
	struct event_set *set;
	struct writer *writer;
	struct meter meter;
	struct binaries binaries;
	struct sample_filter filter;
	bool sorts;
	struct time_queue queue;
	size_t ring; /* being drained */
	struct buffer out; /* for the file, this round */
	uint64_t latest_ns; /* of what has been written */
	uint64_t marked_ns; /* the same, at the last FINISHED_ROUND */
	bool failed;
	struct error failure; /* the first, of a hook */
};

void intake_init(struct intake *intake, struct run *run, struct event_set *set,
		 struct writer *writer);

/* Takes records that describe what existed before, as if a ring had held them. */
void intake_add_records(struct intake *intake, const struct buffer *records);

/* Appends a sample that a hook has made. */
void intake_add_sample(struct intake *intake, const struct perf_event_attr *attr, uint16_t misc,
		       const struct sample_record *sample);

/*
 * Empties all rings into the file. Where records are sorted, those after @horizon_ns wait for the
 * next time. UINT64_MAX marks the last time, after which no trace is resumed.
 */
bool intake_drain(struct intake *intake, uint64_t horizon_ns, struct error *err);

/* Writes what hooks have added since. */
bool intake_flush(struct intake *intake, struct error *err);

void intake_fini(struct intake *intake);
