// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/lift.h"

#include "util/base/scoped.h"

/*
 * A pair is two sightings from different CPUs, one of them a write. If the CPUs use the line at
 * once, a pair is as likely to be one window apart as twenty. If they take turns, close pairs come
 * only from the hand-overs, and are rare. The lift is the ratio of those two densities. Being
 * local, it is not misled by phases, or by threads that get a CPU only now and then.
 */
enum {
	MIN_PAIRED = 5,
};

struct sighting_count {
	uint64_t all, reads;
};

struct lane {
	uint64_t key;
	struct sighting_count count;
};

/* The sightings of the last @width_ns. */
struct sliding_window {
	uint64_t width_ns;
	const struct touch *oldest;
	struct hash_table lanes;
	struct sighting_count everyone;
	uint64_t pairs, paired;
};

static void sliding_window_fini(struct sliding_window *window)
{
	hash_table_fini(&window->lanes);
}

static struct sighting_count *lane_of(struct sliding_window *window, const struct touch *touch)
{
	uint64_t key = touch->cpu >= 0 ? (uint64_t)touch->cpu : 1ULL << 32 | (uint32_t)touch->tid;

	return &HASH_INSERT(&window->lanes, struct lane, &key)->count;
}

static void count_sighting(struct sighting_count *count, const struct touch *touch, int step)
{
	count->all += step;
	count->reads += touch->writes ? 0 : step;
}

static void slide_to(struct sliding_window *window, const struct touch *touch)
{
	for (; touch->time_ns - window->oldest->time_ns > window->width_ns; window->oldest++) {
		count_sighting(lane_of(window, window->oldest), window->oldest, -1);
		count_sighting(&window->everyone, window->oldest, -1);
	}
	struct sighting_count *own = lane_of(window, touch), *everyone = &window->everyone;
	uint64_t partners =
		everyone->all - own->all - (touch->writes ? 0 : everyone->reads - own->reads);

	window->pairs += partners;
	window->paired += partners > 0;
	count_sighting(own, touch, 1);
	count_sighting(everyone, touch, 1);
}

uint64_t lift_paired_samples(const struct touch *sightings, size_t count, uint64_t window_ns)
{
	/* Timers keep their distance, so a window a little short would lose every other pair. */
	uint64_t near_ns = MIN(window_ns, UINT64_MAX / 2 / LIFT_FAR_WINDOWS) * 9 / 8;
	SCOPED(sliding_window) near = { near_ns, sightings };
	SCOPED(sliding_window) far = { near_ns * LIFT_FAR_WINDOWS, sightings };

	for (size_t i = 0; i < count; i++) {
		slide_to(&near, &sightings[i]);
		slide_to(&far, &sightings[i]);
	}
	if (near.paired < MIN_PAIRED || near.pairs < MIN_LIFT * far.pairs / LIFT_FAR_WINDOWS)
		return 0;
	return near.paired;
}
