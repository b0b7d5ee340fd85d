// SPDX-License-Identifier: GPL-2.0-only
/* The slow access is conditional, so the timer lands where both ways meet. */
#include "workload.h"

static struct {
	long hits PAD;
} counters[MAX_THREADS] ALONE;

static void setup(void)
{
	DATA(counters);
}

static void work(int id)
{
	for (volatile long i = 0; i < 10L * BATCH; i++)
		if (__builtin_expect(i % 4 == 0, 1))
			__atomic_fetch_add(&counters[id].hits, 1, __ATOMIC_RELAXED);
}
