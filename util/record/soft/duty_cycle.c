// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/soft/duty_cycle.h"

#include <assert.h>
#include <string.h>

#include "util/base/hash.h"
#include "util/base/macros.h"

enum {
	/* A short run, and the first busy moments of an idle one, get the full rate. */
	FIRST_STRETCH_NS = 2000000000,
	FIRST_STRETCH_TICKS = 4000,
	/* Reports count pairs that are up to 22 periods apart. */
	WINDOW_PERIODS = 64,
	LONGEST_GAP_WINDOWS = 100,
};

/*
 * The ticks get only this part of the budget. The rest is for what goes on in the gaps too, and for
 * the cache misses that follow an interrupt, which its measured cost leaves out.
 */
static const double ticks_share = 0.4;

bool duty_cycle_wants_cost(struct duty_cycle *cycle, uint64_t now_ns)
{
	if (!cycle->began_ns)
		cycle->began_ns = now_ns;
	return cycle->budget > 0 && !cycle->duty && cycle->ticks >= FIRST_STRETCH_TICKS &&
	       now_ns >= cycle->began_ns + FIRST_STRETCH_NS;
}

void duty_cycle_settle(struct duty_cycle *cycle, uint64_t tick_cost_ns)
{
	double affordable = ticks_share * cycle->budget * (double)cycle->period_ns /
			    (double)MAX(tick_cost_ns, 1);

	cycle->duty = MIN(MAX(affordable, 1.0 / LONGEST_GAP_WINDOWS), 1);
}

/* From half to one and a half times the mean, so as not to beat with a periodic program. */
static uint64_t choose_gap_ns(const struct duty_cycle *cycle, uint64_t window_ns, uint64_t now_ns)
{
	double lot = (double)(uint32_t)hash_mix(0, now_ns) / UINT32_MAX;

	return 1 + (uint64_t)((double)window_ns * (1 / cycle->duty - 1) * (0.5 + lot));
}

uint64_t duty_cycle_advance(struct duty_cycle *cycle, uint64_t now_ns)
{
	uint64_t window_ns = WINDOW_PERIODS * cycle->period_ns;

	if (!cycle->duty || cycle->duty == 1)
		return 0;
	if (now_ns < cycle->due_ns)
		return cycle->due_ns - now_ns;
	if (cycle->in_gap)
		ARRAY_PUSH(&cycle->windows,
			   (struct sampling_window){ now_ns, now_ns + window_ns,
						     1 + (double)(now_ns - cycle->changed_ns) /
								     (double)window_ns });
	cycle->in_gap = !cycle->in_gap;
	cycle->changed_ns = now_ns;
	cycle->due_ns =
		now_ns + (cycle->in_gap ? choose_gap_ns(cycle, window_ns, now_ns) : window_ns);
	assert(cycle->due_ns > now_ns);
	return cycle->due_ns - now_ns;
}

uint64_t duty_cycle_weigh(struct duty_cycle *cycle, uint64_t time_ns)
{
	struct sampling_window *oldest = cycle->windows.items;

	cycle->ticks++;
	while (cycle->windows.count && time_ns >= oldest->end_ns)
		memmove(oldest, oldest + 1, --cycle->windows.count * sizeof(*oldest));
	if (!cycle->windows.count || time_ns < oldest->begin_ns)
		return cycle->period_ns;
	return (uint64_t)(oldest->weight * (double)cycle->period_ns);
}

void duty_cycle_fini(struct duty_cycle *cycle)
{
	ARRAY_FREE(&cycle->windows);
}
