// SPDX-License-Identifier: GPL-2.0-only
/* Converts a trace's timestamps to the recording's nanoseconds, as a TIME_CONV record says. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct trace_clock {
	bool known;
	bool wraps; /* the counter is narrower than 64 bits: @cycles and @mask apply */
	uint32_t shift; /* below 64 */
	uint64_t mult, zero, cycles, mask;
};

static inline uint64_t trace_clock_ns(const struct trace_clock *clock, uint64_t ticks)
{
	if (clock->wraps)
		ticks = clock->cycles + ((ticks - clock->cycles) & clock->mask);
	return clock->zero +
	       (uint64_t)(__extension__(unsigned __int128) ticks * clock->mult >> clock->shift);
}
