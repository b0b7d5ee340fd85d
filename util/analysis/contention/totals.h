// SPDX-License-Identifier: GPL-2.0-only
/* The first pass: the totals of a recording, and the lines that are worth a closer look. */
#pragma once

#include "util/analysis/contention/line_set.h"
#include "util/sample/recording.h"
#include "util/view/counts.h"

enum {
	ENOUGH_TIMER_SAMPLES = 1000 /* for a report without findings to mean that there are none */
};

struct recording_totals {
	struct access_counts counts; /* of measured samples */
	uint64_t periods; /* summed: from a timer, the time that the samples stand for */
	uint64_t presumed; /* samples whose address is presumed, not traced */
	uint64_t first_ns, last_ns; /* TIME_UNKNOWN and 0 if no sample has a time */
	uint64_t period_ns; /* the usual gap between one CPU's samples; 0 without times */
	/* The marked and the snooped samples, by number modulo 64: that tells one from several. */
	uint64_t cpu_samples[64], thread_bits;
	bool has_latency;
	/* Each line with a snoop, or with two CPUs and a write among its marked samples; and a few
	 * more. */
	struct line_set candidates;
	uint64_t marked_part; /* for sharing_filter_takes() */
};

bool recording_totals_take(struct recording_totals *totals, struct recording *recording,
			   uint32_t line_size, struct error *err);

void recording_totals_fini(struct recording_totals *totals);
