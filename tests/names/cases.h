// SPDX-License-Identifier: GPL-2.0-only
/* For programs that say what each of their accesses should be called, and then keep making it. */
#pragma once

#include <stdio.h>
#include <time.h>

#define CASE __attribute__((noinline))

static inline long cpu_microseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Long enough for dozens of samples, however busy the machine is. */
#define REPEAT(statement)                                                      \
	for (long end = cpu_microseconds() + 15000; cpu_microseconds() < end;) \
		for (int turn = 0; turn < 20000; turn++)                       \
	statement

#define EXPECT(place, kind, name) printf("%p\t%s\t%s\n", (const void *)&(place), kind, name)
#define ADD(place) __atomic_fetch_add(&(place), 1, __ATOMIC_SEQ_CST)
#define TOUCH(place, kind, name)           \
	do {                               \
		EXPECT(place, kind, name); \
		REPEAT(ADD(place));        \
	} while (0)
