// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turns the trackers' stamps into CLOCK_MONOTONIC_RAW. Where the kernel's own clock is the
 * processor's counter, a stamp is that counter, which costs a third of asking for the time.
 * Elsewhere it is the time already.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct clock_reading {
	uint64_t stamp, time_ns;
};

struct tick_clock {
	bool ticks;
	struct clock_reading old, recent, now; /* the rate is that from @old to @now */
	double ns_per_tick;
};

void tick_clock_start(struct tick_clock *clock);

/* Sets clock->now. */
void tick_clock_read(struct tick_clock *clock);

static inline uint64_t tick_clock_ns(const struct tick_clock *clock, uint64_t stamp)
{
	double age_ns = (int64_t)(clock->now.stamp - stamp) * clock->ns_per_tick;

	if (age_ns < -(double)INT64_MAX / 2)
		return 0;
	return age_ns < (int64_t)clock->now.time_ns ? clock->now.time_ns - (int64_t)age_ns : 0;
}
