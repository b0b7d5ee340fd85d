// SPDX-License-Identifier: GPL-2.0-only
/* Time for pacing what is drawn. */
#pragma once

#include <stdint.h>
#include <time.h>

static inline uint64_t stopwatch_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000ull + now.tv_nsec / 1000000;
}
