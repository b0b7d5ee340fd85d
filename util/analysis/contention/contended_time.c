// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/contended_time.h"

#include "util/base/scoped.h"
#include "util/base/sort.h"

enum {
	LOOK_BACK = 4, /* sightings; readers may come between a write and its partner */
	/* At a steady rate of encounters, longer gaps than this many mean ones hold 9% of the time.
	 */
	BRIDGED_MEAN_GAPS = 4,
	FEW_GAPS = 24, /* too few to tell long ones from short ones */
};

/* The sighting shortly before @later that pairs with it within the window, or NULL. */
static const struct sighting *partner_of(const struct sightings *sightings,
					 const struct sighting *later, uint64_t window_ns)
{
	for (ptrdiff_t back = 1; back <= MIN(later - sightings->list.items, LOOK_BACK); back++) {
		const struct sighting *earlier = later - back;

		if (sightings_pair(earlier, later))
			return later->touches->time_ns - earlier->touches->time_ns <= window_ns ?
				       earlier :
				       NULL;
	}
	return NULL;
}

/* Encounters on a line that begin within half a window are one. The line's begin at @first. */
static void add_encounter(struct contended_time *time, size_t first, struct time_span span,
			  uint64_t window_ns)
{
	struct time_span *last = time->spans.count > first ? ARRAY_LAST(&time->spans) : NULL;

	if (last && span.first_ns - last->first_ns <= window_ns / 2)
		last->last_ns = MAX(last->last_ns, span.last_ns);
	else
		ARRAY_PUSH(&time->spans, span);
}

void contended_time_add(struct contended_time *time, const struct sightings *sightings,
			uint64_t window_ns)
{
	const struct sighting *all = sightings->list.items;
	/* For the latest sightings, the last one of the encounter that each begins, or NULL. */
	const struct sighting *ends[2 * LOOK_BACK] = { 0 };
	size_t first = time->spans.count;

	for (size_t i = 0; i < sightings->list.count + LOOK_BACK; i++) {
		const struct sighting *later = i < sightings->list.count ? &all[i] : NULL;
		const struct sighting *earlier =
			later ? partner_of(sightings, later, window_ns) : NULL;

		ends[i % COUNT_OF(ends)] = later && later->touches->snooped ? later : NULL;
		time->paired += earlier != NULL;
		/* Of two CPUs that are sampled all the time, each has a partner this close. */
		if (earlier && later->touches->time_ns - earlier->touches->time_ns <= window_ns / 2)
			ends[(earlier - all) % COUNT_OF(ends)] = later;
		const struct sighting *end =
			i < LOOK_BACK ? NULL : ends[(i - LOOK_BACK) % COUNT_OF(ends)];

		if (end)
			add_encounter(time, first,
				      (struct time_span){ all[i - LOOK_BACK].touches->time_ns,
							  end->touches->time_ns },
				      window_ns);
	}
}

/*
 * The mean gap while the CPUs are together. The shortest quarter of the gaps gives the rate, as the
 * long ones may be absences. Encounters within half a window are one.
 */
static uint64_t mean_gap_ns(const struct contended_time *time, uint64_t window_ns)
{
	SCOPED_ARRAY ARRAY(uint64_t) gaps = { 0 };
	uint64_t previous_ns = time->spans.items->first_ns;

	ARRAY_FOR_EACH(span, &time->spans) {
		if (span->first_ns - previous_ns <= window_ns / 2)
			continue;
		ARRAY_PUSH(&gaps, span->first_ns - previous_ns);
		previous_ns = span->first_ns;
	}
	if (!gaps.count)
		return window_ns;
	if (gaps.count < FEW_GAPS)
		return MIN((previous_ns - time->spans.items->first_ns) / gaps.count,
			   UINT64_MAX / 16);
	sort_by_key(gaps.items, gaps.count, sizeof(*gaps.items));
	uint64_t short_ns = gaps.items[gaps.count / 4];
	size_t as_short = count_up_to(gaps.items, gaps.count, short_ns + window_ns / 4);

	return (uint64_t)MIN((double)short_ns * gaps.count / MAX(as_short, 1), 1e18);
}

void contended_time_join(struct contended_time *time, struct time_span used, uint64_t window_ns)
{
	if (!time->spans.count)
		return;
	sort_by_key(time->spans.items, time->spans.count, sizeof(*time->spans.items));
	uint64_t bridged_ns = BRIDGED_MEAN_GAPS * mean_gap_ns(time, window_ns);
	struct time_span *first = time->spans.items, *last = first;

	ARRAY_FOR_EACH(span, &time->spans) {
		if (span->first_ns > last->last_ns && span->first_ns - last->last_ns > bridged_ns)
			*++last = *span;
		last->last_ns = MAX(last->last_ns, span->last_ns);
	}
	time->spans.count = last - first + 1;
	if (first->first_ns - used.first_ns <= bridged_ns)
		first->first_ns = used.first_ns;
	if (used.last_ns - last->last_ns <= bridged_ns)
		last->last_ns = used.last_ns;
}

/* The first span from @low on that does not end before @time_ns. */
static size_t span_reaching(const struct contended_time *time, size_t low, uint64_t time_ns)
{
	size_t high = time->spans.count;

	while (low < high && time->spans.items[low].last_ns < time_ns) {
		size_t middle = low + (high - low) / 2;

		if (time->spans.items[middle].last_ns < time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

double contended_time_part(const struct contended_time *time, struct touch_list touches)
{
	size_t samples = 0, inside = 0, span = 0;

	for (size_t i = 0; i < touches.count; i++) {
		uint64_t time_ns = touches.items[i].time_ns;

		if (!touch_is_sample(&touches.items[i]))
			continue;
		span = span_reaching(time, span, time_ns);
		samples += touches.items[i].weight;
		if (span < time->spans.count && time->spans.items[span].first_ns <= time_ns)
			inside += touches.items[i].weight;
	}
	return samples && time->spans.count ? (double)inside / samples : 1;
}

void contended_time_fini(struct contended_time *time)
{
	ARRAY_FREE(&time->spans);
}
