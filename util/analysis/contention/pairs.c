// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/pairs.h"

#include <assert.h>

enum {
	MAX_PARTNERS = 4096, /* of one sighting */
	MAX_COMPARISONS = 1 << 18, /* on one line */
	MAX_EVENT_ANCHORS = 2048, /* a timer needs more, to see short jobs in its few close pairs */
	NO_MEETING = -1,
};

void sightings_gather(struct sightings *sightings, struct touch_list touches,
		      struct hit_choice hits)
{
	sightings->list.count = 0;
	for (size_t i = 0; i < touches.count; i++) {
		const struct touch *touch = &touches.items[i];
		struct sighting *last = sightings->list.count ? ARRAY_LAST(&sightings->list) : NULL;
		int16_t end = (int16_t)(touch->offset + touch->size);

		assert(!i || touch[-1].time_ns <= touch->time_ns);
		if (touch->role == TOUCH_PRESUMED || (touch->role == ROLE_WATCHPOINT &&
						      (!hits.any || touch->tid == hits.except_tid)))
			continue;
		if (touch->role == ROLE_NEARBY && last && last->count < UINT16_MAX &&
		    last->touches + last->count == touch &&
		    last->touches->time_ns == touch->time_ns && last->touches->tid == touch->tid) {
			last->count++;
			last->writes |= touch->writes;
			last->start = MIN(last->start, touch->offset);
			last->end = MAX(last->end, end);
		} else {
			ARRAY_PUSH(&sightings->list, (struct sighting){ touch, 1, touch->offset,
									end, touch->writes });
		}
	}
}

/* The first byte that both use and @writers of them write, or NO_MEETING. */
static inline int meeting_byte(const struct sighting *one, const struct sighting *other,
			       int writers)
{
	if (one->end <= other->start || other->end <= one->start)
		return NO_MEETING;
	if (one->count == 1 && other->count == 1)
		return one->writes + other->writes >= writers ?
			       MAX(MAX(one->start, other->start), 0) :
			       NO_MEETING;
	for (const struct touch *a = one->touches; a < one->touches + one->count; a++)
		for (const struct touch *b = other->touches; b < other->touches + other->count; b++)
			if (a->writes + b->writes >= writers && a->offset < b->offset + b->size &&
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

/* One more band takes the pairs that are beyond all. */
static uint64_t band_width_ns(uint64_t window_ns, unsigned band)
{
	if (window_ns == UINT64_MAX || band == PAIR_BANDS)
		return UINT64_MAX;
	return band < WINDOW_BAND ? window_ns >> (WINDOW_BAND - band) :
				    window_ns << (band - WINDOW_BAND);
}

/* Pairs @anchor with the sightings after it and before @end. A pair goes in one of @bands only. */
static void count_partners(struct pair_counts *restrict counts, struct pair_band *restrict bands,
			   const uint64_t *widths_ns, const struct sighting *anchor,
			   const struct sighting *end, const struct pair_search *search)
{
	size_t partners = end - anchor - 1, stride = partners / MAX_PARTNERS + 1;
	uint32_t in_band[PAIR_BANDS + 1] = { 0 };
	struct pair_count far = { 0 };
	unsigned band = 0;

	for (size_t i = 1; i <= partners; i += stride) {
		const struct sighting *other = anchor + i;
		uint64_t gap_ns = other->touches->time_ns - anchor->touches->time_ns;

		if (!anchor->writes && !other->writes)
			continue;
		int meeting = meeting_byte(anchor, other, 1);

		if (!sightings_pair(anchor, other)) {
			count_pair(&counts->own, meeting);
			continue;
		}
		while (gap_ns > widths_ns[band])
			band++;
		in_band[band]++;
		count_pair(&bands[band].seen, meeting);
		count_pair(&far, meeting);
		if (anchor->writes && other->writes)
			count_pair(&counts->writes, meeting == NO_MEETING ?
							    meeting :
							    meeting_byte(anchor, other, 2));
		if (search->timer_ns)
			count_steps(counts, gap_ns, search);
		note_details(search, anchor, other, meeting);
	}
	counts->far.pairs += far.pairs;
	counts->far.meets += far.meets;
	for (unsigned i = 0; far.meets && i < PAIR_BANDS; i++)
		bands[i].expected_meets += in_band[i] * ((double)far.meets / far.pairs);
}

/* Each band holds the narrower ones too. */
static void add_bands(struct pair_counts *counts, const struct pair_band *bands)
{
	for (unsigned narrower = 0; narrower < PAIR_BANDS; narrower++) {
		if (!bands[narrower].seen.pairs)
			continue;
		for (unsigned i = narrower; i < PAIR_BANDS; i++) {
			counts->bands[i].seen.pairs += bands[narrower].seen.pairs;
			counts->bands[i].seen.meets += bands[narrower].seen.meets;
			counts->bands[i].expected_meets += bands[narrower].expected_meets;
		}
	}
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
	struct pair_band bands[PAIR_BANDS + 1] = { 0 };
	uint64_t comparisons = 0, widths_ns[PAIR_BANDS + 1];

	for (unsigned band = 0; band <= PAIR_BANDS; band++)
		widths_ns[band] = band_width_ns(search->window_ns, band);
	ARRAY_FOR_EACH(anchor, &sightings->list) {
		end = end_of_partners(sightings, anchor, end, far_ns);
		comparisons += MIN(end - anchor - 1, MAX_PARTNERS);
	}
	/* At random, since every nth sighting could always be the same CPU's. */
	uint64_t one_in = MAX(comparisons / MAX_COMPARISONS + 1,
			      search->timer_ns ? 1 : sightings->list.count / MAX_EVENT_ANCHORS);
	uint64_t chosen = UINT64_MAX / MAX(one_in, 1);

	end = sightings->list.items;
	ARRAY_FOR_EACH(anchor, &sightings->list) {
		end = end_of_partners(sightings, anchor, end, far_ns);
		if (hash_mix(hash_mix(1, anchor - sightings->list.items), 0) <= chosen)
			count_partners(counts, bands, widths_ns, anchor, end, search);
	}
	add_bands(counts, bands);
}
