// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/short_turns.h"

#include "util/analysis/contention/lift.h"
#include "util/base/clock.h"

/*
 * Two timers keep their distance for many periods, so a lack of close pairs may mean only that
 * they never fired together. Pairs that are as close to a whole number of periods apart show how
 * often they did, and so how many close pairs to expect.
 */
enum {
	/* Threads that do contend can hold each other off for less, as on a lock. */
	NARROWEST_NS = 100000,
	MAX_PERIOD_NS = NS_PER_SECOND,
	MAX_WIDTHS = 8,
	MIN_EXPECTED = 64, /* chance halves this many less than once in a thousand lines */
	MAX_ANCHORS = 4096, /* each costs as much as there are CPUs */
};

/* For widths of a half, a quarter, an eighth of the period, and so on. */
struct pair_counts {
	uint64_t close[MAX_WIDTHS], in_step[MAX_WIDTHS];
};

static void count_pair(struct pair_counts *counts, uint64_t gap_ns, uint64_t period_ns)
{
	uint64_t *by_width = gap_ns <= period_ns / 2 ? counts->close : counts->in_step;
	uint64_t late_ns = gap_ns % period_ns, out_of_step_ns = MIN(late_ns, period_ns - late_ns);

	for (unsigned i = 0; i < MAX_WIDTHS && period_ns / 2 >> i >= NARROWEST_NS; i++)
		by_width[i] += out_of_step_ns <= period_ns / 2 >> i;
}

/* In both directions, since the anchors may all be of the CPU whose timer fires first. */
static void count_around(struct pair_counts *counts, const struct touch *sightings, size_t count,
			 size_t anchor, uint64_t period_ns)
{
	const struct touch *own = &sightings[anchor];

	for (int step = -1; step <= 1; step += 2) {
		for (size_t at = anchor + step; at < count; at += step) {
			const struct touch *other = &sightings[at];
			uint64_t gap_ns = (other->time_ns - own->time_ns) * step;

			if (gap_ns > LIFT_FAR_WINDOWS * period_ns + period_ns / 2)
				break;
			if (other->cpu != own->cpu && (other->writes || own->writes))
				count_pair(counts, gap_ns, period_ns);
		}
	}
}

bool short_turns_seen(const struct touch *sightings, size_t count, uint64_t period_ns)
{
	struct pair_counts counts = { 0 };

	if (period_ns / 2 < NARROWEST_NS || period_ns > MAX_PERIOD_NS)
		return false;
	for (size_t anchor = 0; anchor < count; anchor += count / MAX_ANCHORS + 1)
		count_around(&counts, sightings, count, anchor, period_ns);
	for (unsigned i = 0; i < MAX_WIDTHS; i++) {
		double expected = counts.in_step[i] / (2.0 * LIFT_FAR_WINDOWS);

		if (expected >= MIN_EXPECTED && counts.close[i] < MIN_LIFT * expected)
			return true;
	}
	return false;
}
