// SPDX-License-Identifier: GPL-2.0-only
/* At -O0, the pointer is kept below the stack pointer, where no sample shows it. */
#include "workload.h"

static struct counter {
	volatile long hits PAD;
} counters[MAX_THREADS] ALONE;

static __attribute__((noinline)) void count(struct counter *counter)
{
	REPEAT(i)
		counter->hits++;
}

static void setup(void)
{
	DATA(counters);
}

static void work(int id)
{
	count(&counters[id]);
}
