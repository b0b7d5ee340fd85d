// SPDX-License-Identifier: GPL-2.0-only
/* This machine's clocks, in nanoseconds. Thread-safe, and safe in a signal handler. */
#pragma once

#include <stdint.h>
#include <time.h>

enum {
	NS_PER_MS = 1000000,
	NS_PER_SECOND = 1000000000,
};

static inline uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}
