// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/pairs.h"

#include <assert.h>

enum {
	MAX_PARTNERS = 4096, /* of one sighting */
	MAX_COMPARISONS = 1 << 18, /* on one line */
	NO_MEETING = -1,
};

void sightings_gather(struct sightings *sightings, struct touch_list touches, bool with_watchpoints)
{
	sightings->list.count = 0;
	for (size_t i = 0; i < touches.count; i++) {
		const struct touch *touch = &touches.items[i];
		struct sighting *last = sightings->list.count ? ARRAY_LAST(&sightings->list) : NULL;

		assert(!i || touch[-1].time_ns <= touch->time_ns);
		if (touch->role == TOUCH_PRESUMED ||
		    (touch->role == ROLE_WATCHPOINT && !with_watchpoints))
			continue;
		if (touch->role == ROLE_NEARBY && last && last->touches + last->count == touch &&
		    last->touches->time_ns == touch->time_ns && last->touches->tid == touch->tid) {
			last->count++;
			last->writes |= touch->writes;
		} else {
			ARRAY_PUSH(&sightings->list, (struct sighting){ touch, 1, touch->writes });
		}
	}
}

/* The first byte that both use and one writes, or NO_MEETING. */
static inline int meeting_byte(const struct sighting *one, const struct sighting *other)
{
	for (const struct touch *a = one->touches; a < one->touches + one->count; a++)
		for (const struct touch *b = other->touches; b < other->touches + other->count; b++)
			if ((a->writes || b->writes) && a->offset < b->offset + b->size &&
			    b->offset < a->offset + a->size)
				return MAX(MAX(a->offset, b->offset), 0);
	return NO_MEETING;
}

static inline void count_pair(struct pair_count *count, int meeting)
{
	count->pairs++;
	count->meets += meeting != NO_MEETING;
}

static void count_steps(struct pair_counts *counts, uint64_t gap_ns,
			const struct pair_search *search)
{
	uint64_t period_ns = search->timer_ns, late_ns = gap_ns % period_ns;
	uint64_t *steps = gap_ns <= period_ns / 2 ? counts->close : counts->in_step;

	for (unsigned i = 0; i < TIMER_STEPS && period_ns / 2 >> i >= search->narrowest_step_ns;
	     i++)
		steps[i] += MIN(late_ns, period_ns - late_ns) <= period_ns / 2 >> i;
}

static void note_details(const struct pair_search *search, const struct sighting *a,
			 const struct sighting *b, int meeting)
{
	uint32_t one = a->touches->tid, other = b->touches->tid;
	uint64_t threads = (uint64_t)MIN(one, other) << 32 | MAX(one, other);

	if (search->meets_by_byte && meeting != NO_MEETING)
		search->meets_by_byte[meeting]++;
	if (search->by_threads)
		count_pair(&HASH_INSERT(search->by_threads, struct thread_pair, &threads)->count,
			   meeting);
}

static uint64_t band_width_ns(uint64_t window_ns, unsigned band)
{
	if (window_ns == UINT64_MAX)
		return window_ns;
	return band < WINDOW_BAND ? window_ns >> (WINDOW_BAND - band) :
				    window_ns << (band - WINDOW_BAND);
}

/* Pairs @anchor with the sightings after it and before @end. */
static void count_partners(struct pair_counts *counts, const struct sighting *anchor,
			   const struct sighting *end, const struct pair_search *search)
{
	size_t partners = end - anchor - 1, stride = partners / MAX_PARTNERS + 1;
	struct pair_count so_far = { 0 }, by_band[PAIR_BANDS];
	unsigned band = 0;

	for (size_t i = 1; i <= partners; i += stride) {
		const struct sighting *other = anchor + i;
		uint64_t gap_ns = other->touches->time_ns - anchor->touches->time_ns;

		if (!anchor->writes && !other->writes)
			continue;
		int meeting = meeting_byte(anchor, other);

		if (!sightings_pair(anchor, other)) {
			count_pair(&counts->own, meeting);
			continue;
		}
		while (band < PAIR_BANDS && gap_ns > band_width_ns(search->window_ns, band))
			by_band[band++] = so_far;
		count_pair(&so_far, meeting);
		if (search->timer_ns)
			count_steps(counts, gap_ns, search);
		note_details(search, anchor, other, meeting);
	}
	if (!so_far.pairs)
		return;
	double meeting_rate = (double)so_far.meets / so_far.pairs;

	for (unsigned i = 0; i < PAIR_BANDS; i++) {
		struct pair_count within = i < band ? by_band[i] : so_far;

		counts->bands[i].seen.pairs += within.pairs;
		counts->bands[i].seen.meets += within.meets;
		counts->bands[i].expected_meets += within.pairs * meeting_rate;
	}
	counts->far.pairs += so_far.pairs;
	counts->far.meets += so_far.meets;
}

/* The first sighting from @end on that is more than @far_ns after @anchor. */
static const struct sighting *end_of_partners(const struct sightings *sightings,
					      const struct sighting *anchor,
					      const struct sighting *end, uint64_t far_ns)
{
	while (end < sightings->list.items + sightings->list.count &&
	       (end <= anchor || end->touches->time_ns - anchor->touches->time_ns <= far_ns))
		end++;
	return end;
}

void pair_counts_add(struct pair_counts *counts, const struct sightings *sightings,
		     const struct pair_search *search)
{
	uint64_t far_ns = search->window_ns > UINT64_MAX / FAR_WINDOWS ?
				  UINT64_MAX :
				  search->window_ns * FAR_WINDOWS;
	const struct sighting *end = sightings->list.items;
	uint64_t comparisons = 0;

	ARRAY_FOR_EACH(anchor, &sightings->list) {
		end = end_of_partners(sightings, anchor, end, far_ns);
		comparisons += MIN(end - anchor - 1, MAX_PARTNERS);
	}
	/* At random, since every nth sighting could always be the same CPU's. */
	uint64_t chosen = UINT64_MAX / (comparisons / MAX_COMPARISONS + 1);

	end = sightings->list.items;
	ARRAY_FOR_EACH(anchor, &sightings->list) {
		end = end_of_partners(sightings, anchor, end, far_ns);
		if (hash_mix(hash_mix(1, anchor - sightings->list.items), 0) <= chosen)
			count_partners(counts, anchor, end, search);
	}
}
