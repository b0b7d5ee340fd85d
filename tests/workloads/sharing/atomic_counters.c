// SPDX-License-Identifier: GPL-2.0-only
/* Each thread adds to its own atomic counter. */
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
	REPEAT(i)
		__atomic_fetch_add(&counters[id].hits, 1, __ATOMIC_RELAXED);
}
