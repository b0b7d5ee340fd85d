// SPDX-License-Identifier: GPL-2.0-only
/* False sharing between two members of a struct. */
#include "tests/heap/two_threads.h"

struct queue {
	atomic_long head;
	atomic_long tail;
	int capacity;
};

alignas(64) struct queue jobs;

static void set_up(void)
{
}

static void work(int thread)
{
	atomic_long *const ends[] = { &jobs.head, &jobs.tail };

	++*ends[thread];
}
