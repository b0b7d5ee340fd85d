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
/* Chance falls this many standard deviations short once in 4,000 tests. */
static const double min_deviations = 3.5;
/*
 * CPUs that meet less than this part as often as each meets itself use separate bytes. A common
 * total that takes a tenth of each CPU's accesses is just below it.
 */
static const double rare_meetings = 0.02;
/* Less than this part of the pairs does not make a line mixed. */
static const double real_share = 0.15;

static bool is_clearly_fewer(uint64_t seen, double expected)
{
	return seen < min_lift * expected && expected - seen >= min_deviations * sqrt(expected);
}

bool verdict_has_enough_pairs(const struct pair_counts *counts)
{
	return counts->bands[WINDOW_BAND].seen.pairs >= ENOUGH_PAIRS ||
	       counts->far.pairs >= (uint64_t)ENOUGH_PAIRS * FAR_WINDOWS;
}

/*
 * Turns of about one period need a narrower window. But two timers keep their distance for a
 * while, so close pairs may be missing only because they never fired together. Pairs that are as
 * close to a whole number of periods apart show how often they did, and so how many to expect.
 */
static bool takes_short_turns(const struct pair_counts *counts, const struct pair_search *search)
{
	double periods = (double)search->window_ns * FAR_WINDOWS / search->timer_ns;

	for (unsigned i = 0; i < TIMER_STEPS; i++)
		if (is_clearly_fewer(counts->close[i], counts->in_step[i] / (2 * periods)))
			return true;
	return false;
}

bool verdict_takes_turns(const struct pair_counts *counts, const struct pair_search *search)
{
	return counts->bands[WINDOW_BAND].seen.pairs < min_lift * counts->far.pairs / FAR_WINDOWS ||
	       (search->timer_ns && takes_short_turns(counts, search));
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

/* For bytes that both CPUs use, at some time. */
static enum verdict verdict_of_moment(const struct pair_counts *counts)
{
	const struct pair_band *widest = &counts->bands[PAIR_BANDS - 1];
	bool changes_hands = false;
	bool doubtful = widest->seen.meets < MAX(MIN_MEETS, min_lift * widest->expected_meets);

	for (const struct pair_band *band = counts->bands; band <= widest; band++) {
		if (is_clearly_fewer(band->seen.meets, band->expected_meets)) {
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

enum verdict verdict_of_bytes(const struct pair_counts *counts)
{
	double if_shared = meets_if_shared(counts, counts->far.pairs);

	if (counts->far.meets >= rare_meetings * if_shared)
		return verdict_of_moment(counts);
	return if_shared >= MIN_MEETS ? VERDICT_FALSE_SHARING : VERDICT_UNCLEAR;
}

/* Jobs that are shorter than the window look like true sharing, but for their closest pairs. */
bool verdict_is_settled(const struct pair_counts *counts, const struct pair_search *search)
{
	if (verdict_takes_turns(counts, search))
		return verdict_has_enough_pairs(counts);
	if (counts->bands[WINDOW_BAND].seen.pairs < TELLING_COUNT)
		return false;
	return verdict_of_bytes(counts) == VERDICT_FALSE_SHARING ||
	       counts->bands[1].seen.meets >= TELLING_COUNT;
}

enum verdict verdict_of_threads(const struct pair_counts *counts,
				const struct hash_table *by_threads)
{
	uint64_t apart = 0;

	HASH_FOR_EACH(threads, by_threads, struct thread_pair) {
		double if_shared = meets_if_shared(counts, threads->count.pairs);

		if (if_shared >= TELLING_COUNT && threads->count.meets < rare_meetings * if_shared)
			apart += threads->count.pairs;
	}
	if (apart < real_share * counts->far.pairs)
		return VERDICT_TRUE_SHARING;
	return apart > (1 - real_share) * counts->far.pairs ? VERDICT_FALSE_SHARING : VERDICT_MIXED;
}
