// SPDX-License-Identifier: GPL-2.0-only
/* The slow access ends a loop's body, so the timer lands on the test, a branch target. */
#include "workload.h"

static struct {
	long hits PAD;
} counters[MAX_THREADS] ALONE;
static struct {
	_Atomic bool raised;
} ALONE stop;

static void *raise_later(void *unused)
{
	usleep((useconds_t)(frame.seconds * 1e6));
	stop.raised = true;
	return unused;
}

static void setup(void)
{
	pthread_t timer;

	pthread_create(&timer, NULL, raise_later, NULL);
	DATA(counters);
}

static void work(int id)
{
	while (!stop.raised)
		__atomic_fetch_add(&counters[id].hits, 1, __ATOMIC_RELAXED);
}
