// SPDX-License-Identifier: GPL-2.0-only
/* False sharing between two small heap blocks. */
#include "tests/heap/two_threads.h"

struct counter {
	atomic_long value;
	long limit;
};

alignas(64) struct counter *counters[2];

/* Takes two that share a line, if any of the first few do. */
static void set_up(void)
{
	for (int i = 0;
	     i < 2 || (i < 8 && (uintptr_t)counters[0] / 64 != (uintptr_t)counters[1] / 64); i++)
		counters[i % 2] = malloc(sizeof(struct counter));
}

static void work(int thread)
{
	struct counter *counter = counters[thread];

	counter->value++;
}
