// SPDX-License-Identifier: GPL-2.0-only
/* False sharing between the elements of a global array. */
#include "tests/heap/two_threads.h"

struct stats {
	atomic_long hits;
	long misses;
};

alignas(64) struct stats worker_stats[4];

static void set_up(void)
{
}

static void work(int thread)
{
	worker_stats[thread].hits++;
}
