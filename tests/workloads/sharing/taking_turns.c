// SPDX-License-Identifier: GPL-2.0-only
/* The threads write one line in turns of 0.7 ms, and work elsewhere meanwhile. */
#include "workload.h"

#ifndef TURN_SECONDS
#define TURN_SECONDS 0.0007
#endif

static struct {
	long hits PAD;
} counters[MAX_THREADS] ALONE;
static struct {
	long hits;
} ALONE own[MAX_THREADS];

static void setup(void)
{
	DATA(counters);
}

static void work(int id)
{
	bool has_turn = (long)(seconds_now() / TURN_SECONDS) % frame.threads == id;
	long *hits = has_turn ? &counters[id].hits : &own[id].hits;

	for (int i = 0; i < 500; i++)
		__atomic_fetch_add(hits, 1, __ATOMIC_RELAXED);
}
