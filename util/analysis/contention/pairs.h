// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counts the pairs among the accesses to cache lines, by how far apart in time they are and by
 * whether they meet on the same bytes. verdict.h says what the counts mean.
 *
 * A sighting is one look at a thread: a sample, and the accesses that were seen around it. A pair
 * is two sightings on one line that could have coincided, of which one writes.
 */
#pragma once

#include "util/analysis/contention/touches.h"
#include "util/base/hash.h"

enum {
	FAR_WINDOWS = 20, /* pairs are counted up to this many windows apart */
	/* Band n holds the pairs that are at most 2^(n - WINDOW_BAND) windows apart. */
	WINDOW_BAND = 5,
	PAIR_BANDS = WINDOW_BAND + 3,
	/* Step n is about pairs within half a timer's period, divided by 2^n. */
	TIMER_STEPS = 8,
};

struct sighting {
	const struct touch *touches; /* the first has the time, the CPU and the thread */
	uint16_t count;
	int16_t start, end; /* of the bytes between their first and their last */
	bool writes;
};

struct sightings {
	ARRAY(struct sighting) list; /* by time */
};

/* Which watchpoint hits count as sightings. Zeroed is none. */
struct hit_choice {
	bool any;
	int32_t except_tid; /* or 0 */
};

/* Replaces the list. @touches are sorted. */
void sightings_gather(struct sightings *sightings, struct touch_list touches,
		      struct hit_choice hits);

static inline bool sightings_pair(const struct sighting *a, const struct sighting *b)
{
	return (a->writes || b->writes) && touches_may_coincide(a->touches, b->touches);
}

struct pair_count {
	uint64_t pairs;
	uint64_t meets; /* pairs with a byte in common, which one of them writes */
};

struct pair_band {
	struct pair_count seen;
	double expected_meets; /* if they met as often as the far pairs around them do */
};

/* Lines add up. A busy line is counted from a random part of its pairs. Zeroed is empty. */
struct pair_counts {
	struct pair_band bands[PAIR_BANDS];
	struct pair_count far;
	struct pair_count writes; /* the far pairs in which both write; they meet where both do */
	struct pair_count own; /* what would be pairs, were they not of one CPU or thread */
	/* Within each step of nothing apart, and of a whole number of periods apart. */
	uint64_t close[TIMER_STEPS], in_step[TIMER_STEPS];
};

struct pair_search {
	uint64_t window_ns; /* UINT64_MAX takes all sightings as simultaneous */
	uint64_t timer_ns; /* the period, if a timer took the samples; else 0 */
	uint64_t narrowest_step_ns;
	/* Optional: far pairs by the first byte on which they meet, and by their two threads. */
	uint32_t *meets_by_byte;
	struct hash_table *by_threads; /* of struct thread_pair */
};

struct thread_pair {
	uint64_t key;
	struct pair_count count;
};

/* The work is bounded, but for a term that is linear in the sightings. Thread-safe. */
void pair_counts_add(struct pair_counts *counts, const struct sightings *sightings,
		     const struct pair_search *search);
