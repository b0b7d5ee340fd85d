// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/verdict.h"

#include <math.h>

enum {
	ENOUGH_PAIRS = 24, /* chance halves this many once in 400 tests */
	TELLING_COUNT = 12,
	MIN_MEETS = 3,
	MIN_OWN_PAIRS = 8,
};

static const double min_lift = 0.5;
/* Lower, since it is applied to few pairs. */
static const double min_close_lift = 1.0 / 3;
/* Chance falls this many standard deviations short once in 4,000 tests. */
static const double min_deviations = 3.5;
/*
 * CPUs that meet less than this part as often as each meets itself use separate bytes. A common
 * total that takes a tenth of each CPU's accesses is just below it.
 */
static const double rare_meetings = 0.02;
/* CPUs that meet this part as often do so all along. */
static const double steady_meetings = 0.4;
/* In this part of the pairs, both write if each CPU has busy data of its own on the line. */
static const double min_two_writers = 0.05;
/* Less than this part of the pairs does not make a line mixed. */
static const double real_share = 0.15;

static bool is_clearly_fewer(uint64_t seen, double expected)
{
	return seen < min_lift * expected && expected - seen >= min_deviations * sqrt(expected);
}

/* For small counts. Chance leaves this few at most once in 100 tests. */
static bool are_missing(uint64_t seen, double expected)
{
	return 4.6 + 2.0 * (double)seen <= expected;
}

/* Where one CPU meets itself that often, the line is not thinly sampled: its partner is absent. */
static bool has_enough_pairs(const struct pair_counts *counts)
{
	return counts->bands[WINDOW_BAND].seen.pairs >= ENOUGH_PAIRS ||
	       MAX(counts->far.pairs, counts->own.pairs / 4) >=
		       (uint64_t)ENOUGH_PAIRS * FAR_WINDOWS;
}

bool verdict_needs_wider_window(const struct pair_counts *counts)
{
	return !has_enough_pairs(counts) && !are_missing(counts->bands[WINDOW_BAND].seen.pairs,
							 (double)counts->far.pairs / FAR_WINDOWS);
}

/*
 * Turns of about one period need a narrower window. But two timers keep their distance for a
 * while, so close pairs may be missing only because they never fired together. Pairs that are as
 * close to a whole number of periods apart show how often they did, and so how many to expect.
 */
static bool takes_short_turns(const struct pair_counts *counts, const struct pair_search *search)
{
	double periods = (double)search->window_ns * FAR_WINDOWS / search->timer_ns;

	/* A short run cannot prove turns, but has then shown nothing to be simultaneous either. */
	if (are_missing(counts->close[0], counts->in_step[0] / (2 * periods)))
		return true;
	for (unsigned i = 0; i < TIMER_STEPS; i++)
		if (is_clearly_fewer(counts->close[i], counts->in_step[i] / (2 * periods)))
			return true;
	return false;
}

/* On a busy machine a turn ends after a few windows, so far pairs are scarce too. */
bool verdict_takes_turns(const struct pair_counts *counts, const struct pair_search *search)
{
	uint64_t near = counts->bands[WINDOW_BAND].seen.pairs;

	return near < min_lift * counts->far.pairs / FAR_WINDOWS ||
	       is_clearly_fewer(near, counts->bands[WINDOW_BAND + 2].seen.pairs / 4.0) ||
	       (search->timer_ns && takes_short_turns(counts, search));
}

bool verdict_has_close_pairs(const struct pair_counts *counts, const struct pair_search *search)
{
	double if_at_once = (double)counts->bands[WINDOW_BAND].seen.pairs * search->timer_ns / 2 /
			    search->window_ns;

	return counts->close[0] > min_close_lift * if_at_once;
}

bool verdict_surely_takes_turns(const struct pair_counts *counts, const struct pair_search *search)
{
	return counts->far.pairs >= (uint64_t)ENOUGH_PAIRS * FAR_WINDOWS &&
	       verdict_takes_turns(counts, search);
}

/*
 * How many of @pairs would meet if every CPU used the same bytes: as many as a CPU meets itself.
 * That is all of them on a single counter, and one in eight where each CPU updates eight words.
 */
static double meets_if_shared(const struct pair_counts *counts, uint64_t pairs)
{
	if (counts->own.pairs < MIN_OWN_PAIRS)
		return (double)pairs;
	return (double)pairs * (counts->own.meets + 1) / (counts->own.pairs + 1);
}

/*
 * Sharing that comes in episodes must be compared with the far pairs of the same episode. But on a
 * busy machine all far pairs of one sighting may be with one job, and then only the whole run
 * tells.
 */
static double expected_meets(const struct pair_counts *counts, const struct pair_band *band)
{
	double by_whole_run = (double)band->seen.pairs * counts->far.meets / counts->far.pairs;

	if (by_whole_run < steady_meetings * meets_if_shared(counts, band->seen.pairs))
		return band->expected_meets;
	return MAX(band->expected_meets, by_whole_run);
}

/* For bytes that both CPUs use, at some time. */
static enum verdict verdict_of_moment(const struct pair_counts *counts)
{
	const struct pair_band *widest = &counts->bands[PAIR_BANDS - 1];
	bool changes_hands = false;
	bool doubtful = widest->seen.meets < MAX(MIN_MEETS, min_lift * widest->expected_meets);

	for (const struct pair_band *band = counts->bands; band <= widest; band++) {
		if (is_clearly_fewer(band->seen.meets, expected_meets(counts, band))) {
			if (band->seen.meets <
			    real_share * meets_if_shared(counts, band->seen.pairs))
				return VERDICT_FALSE_SHARING;
			changes_hands = true;
		}
		doubtful |= band >= &counts->bands[WINDOW_BAND] && !band->seen.meets &&
			    band->expected_meets > MIN_MEETS;
	}
	if (changes_hands)
		return VERDICT_MIXED;
	return doubtful ? VERDICT_UNCLEAR : VERDICT_TRUE_SHARING;
}

static bool seldom_meet(const struct pair_counts *counts, struct pair_count some, unsigned telling)
{
	double if_shared = meets_if_shared(counts, some.pairs);

	return if_shared >= telling && some.meets < rare_meetings * if_shared;
}

/*
 * As in a ring whose two sides each keep an index and now and then read the other's. How often they
 * do depends on which side is ahead in this run; the writes take the line back and forth
 * regardless.
 */
static bool only_glance_at_each_other(const struct pair_counts *counts)
{
	struct pair_count near = counts->bands[WINDOW_BAND].seen;

	return counts->writes.pairs >= min_two_writers * counts->far.pairs &&
	       seldom_meet(counts, counts->writes, TELLING_COUNT) &&
	       near.meets < steady_meetings * meets_if_shared(counts, near.pairs);
}

enum verdict verdict_of_bytes(const struct pair_counts *counts)
{
	if (seldom_meet(counts, counts->far, MIN_MEETS) || only_glance_at_each_other(counts) ||
	    seldom_meet(counts, counts->bands[WINDOW_BAND].seen, 2 * TELLING_COUNT) ||
	    seldom_meet(counts, counts->bands[PAIR_BANDS - 1].seen, 4 * TELLING_COUNT))
		return VERDICT_FALSE_SHARING;
	return counts->far.meets ? verdict_of_moment(counts) : VERDICT_UNCLEAR;
}

/* Jobs that are shorter than the window look like true sharing, but for their closest pairs. */
bool verdict_is_settled(const struct pair_counts *counts, const struct pair_search *search)
{
	if (verdict_takes_turns(counts, search))
		return has_enough_pairs(counts);
	if (counts->bands[WINDOW_BAND].seen.pairs < TELLING_COUNT)
		return has_enough_pairs(counts);
	return verdict_of_bytes(counts) == VERDICT_FALSE_SHARING ||
	       counts->bands[1].seen.meets >= TELLING_COUNT;
}

enum verdict verdict_of_threads(const struct pair_counts *counts,
				const struct hash_table *by_threads)
{
	uint64_t apart = 0;

	HASH_FOR_EACH(threads, by_threads, struct thread_pair)
		if (seldom_meet(counts, threads->count, TELLING_COUNT))
			apart += threads->count.pairs;
	if (apart < real_share * counts->far.pairs)
		return VERDICT_TRUE_SHARING;
	return apart > (1 - real_share) * counts->far.pairs ? VERDICT_FALSE_SHARING : VERDICT_MIXED;
}
