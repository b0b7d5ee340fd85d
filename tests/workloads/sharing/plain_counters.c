// SPDX-License-Identifier: GPL-2.0-only
/* Each thread increments its own counter, with a load and a store. */
#include "workload.h"

static struct {
	volatile long hits PAD;
} counters[MAX_THREADS] ALONE;

static void setup(void)
{
	DATA(counters);
}

static void work(int id)
{
	REPEAT(i)
		counters[id].hits++;
}
