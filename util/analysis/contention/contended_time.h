// SPDX-License-Identifier: GPL-2.0-only
/*
 * When two CPUs were using a line, as far as samples can show it.
 *
 * An encounter is a snoop, or a pair of sightings that are close in time. A CPU that spends little
 * time on the line is seldom sampled there although it never leaves, so encounters are joined into
 * spans across any gap that their usual spacing makes likely. A CPU that comes in bursts leaves
 * longer gaps:
 *
 *	CPU 0     xxxxxxxxxxxxxxxxxxxxxxxx        xxxxxxxxxxxxxxxxxxxxxxxx
 *	CPU 1     x....x...x.....x....x..x        xxx...............xxx...
 *	spans     [----------------------]        [-]               [-]
 */
#pragma once

#include "util/analysis/contention/pairs.h"

struct time_span {
	uint64_t first_ns, last_ns;
};

static inline struct time_span time_span_union(struct time_span a, struct time_span b)
{
	return (struct time_span){ MIN(a.first_ns, b.first_ns), MAX(a.last_ns, b.last_ns) };
}

/* Zeroed is empty. */
struct contended_time {
	ARRAY(struct time_span) spans; /* encounters, until they are joined */
	uint64_t paired; /* sightings within a window of an earlier one, with which they pair */
};

/* Adds the encounters on one line. */
void contended_time_add(struct contended_time *time, const struct sightings *sightings,
			uint64_t window_ns);

/* Once, after the last line. @used is from the first to the last access to any of them. */
void contended_time_join(struct contended_time *time, struct time_span used, uint64_t window_ns);

/* The part of the samples among the sorted @touches that lie in a span; 1 if there are none. */
double contended_time_part(const struct contended_time *time, struct touch_list touches);

void contended_time_fini(struct contended_time *time);
