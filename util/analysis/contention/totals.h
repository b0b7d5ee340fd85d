// SPDX-License-Identifier: GPL-2.0-only
/* The first pass: the totals of a recording, and the lines on which the hardware saw a snoop. */
#pragma once

#include "util/analysis/contention/line_set.h"
#include "util/sample/recording.h"
#include "util/view/counts.h"

struct totals {
	struct access_counts counts; /* of measured samples */
	uint64_t sightings; /* evidence that is no sample */
	uint64_t presumed; /* samples whose address is */
	uint64_t first_ns, last_ns; /* TIME_UNKNOWN and 0 if no sample has a time */
	bool has_latency;
	struct line_set snooped;
};

bool totals_take(struct totals *totals, struct recording *recording, uint32_t line_size,
		 struct error *err);

void totals_fini(struct totals *totals);
