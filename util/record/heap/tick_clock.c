// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/heap/tick_clock.h"

#include <string.h>

#include "util/base/clock.h"
#include "util/base/scoped.h"
#include "util/record/heap/channel.h"
#include "util/record/sysfs.h"

enum {
	READING_TRIES = 3,
	RATE_SPAN_NS = NS_PER_SECOND,
};

/* The kernel has then seen the counters of all CPUs agree. */
static bool kernel_trusts_ticks(void)
{
	SCOPED_FREE char *source =
		sysfs_text("devices/system/clocksource/clocksource0/current_clocksource");

	return CHANNEL_HAS_TICKS && source && !strcmp(source, "tsc");
}

/* The narrowest of a few tries, since an interrupt may come between the two clocks. */
static struct clock_reading read_both_clocks(void)
{
	struct clock_reading best = { 0 };
	uint64_t narrowest_ns = UINT64_MAX;

	for (int i = 0; i < READING_TRIES; i++) {
		uint64_t before_ns = channel_now_ns(), stamp = channel_stamp(true);
		uint64_t width_ns = channel_now_ns() - before_ns;

		if (width_ns < narrowest_ns) {
			narrowest_ns = width_ns;
			best = (struct clock_reading){ stamp, before_ns + width_ns / 2 };
		}
	}
	return best;
}

void tick_clock_start(struct tick_clock *clock)
{
	*clock = (struct tick_clock){ .ticks = kernel_trusts_ticks(), .ns_per_tick = 1 };
	if (clock->ticks)
		clock->old = clock->recent = read_both_clocks();
}

void tick_clock_read(struct tick_clock *clock)
{
	if (!clock->ticks) {
		clock->now.stamp = clock->now.time_ns = channel_now_ns();
		return;
	}
	clock->now = read_both_clocks();
	if (clock->now.stamp < clock->recent.stamp)
		clock->old = clock->recent = clock->now;
	if (clock->now.stamp > clock->old.stamp)
		clock->ns_per_tick = (double)(clock->now.time_ns - clock->old.time_ns) /
				     (clock->now.stamp - clock->old.stamp);
	/* So that the rate recovers from a suspend, through which only one clock runs. */
	if (clock->now.time_ns - clock->recent.time_ns > RATE_SPAN_NS) {
		clock->old = clock->recent;
		clock->recent = clock->now;
	}
}
