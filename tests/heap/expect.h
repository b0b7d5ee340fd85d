// SPDX-License-Identifier: GPL-2.0-only
/* Lets a test program say who should own a block at this moment. */
#pragma once

#include <stdio.h>
#include <time.h>
#include <unistd.h>

static inline void expect(const char *kind, unsigned long size, const void *block, int line)
{
	struct timespec now;
	char text[128];

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	int length = snprintf(text, sizeof(text), "%d %lx %lld %s %lu %d\n", (int)getpid(),
			      (unsigned long)block, now.tv_sec * 1000000000LL + now.tv_nsec, kind,
			      size, line);

	if (write(STDOUT_FILENO, text, length) != length)
		_exit(1);
}

#define EXPECT(kind, size, ...) expect((kind), (size), (__VA_ARGS__), __LINE__)
