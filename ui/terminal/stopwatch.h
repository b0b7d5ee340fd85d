// SPDX-License-Identifier: GPL-2.0-only
/* Time for pacing what is drawn. */
#pragma once

#include "util/base/clock.h"

static inline uint64_t stopwatch_ms(void)
{
	return clock_ns(CLOCK_MONOTONIC) / NS_PER_MS;
}
