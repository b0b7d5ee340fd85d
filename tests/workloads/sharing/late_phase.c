// SPDX-License-Identifier: GPL-2.0-only
/* The threads take turns on a line, and fight over it in the last fifth of the run. */
#include "workload.h"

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
	double progress = (seconds_now() - frame.start) / frame.seconds;
	bool has_turn = progress > 0.8 || (int)(progress * 10) % frame.threads == id;
	long *hits = has_turn ? &counters[id].hits : &own[id].hits;

	REPEAT(i)
		__atomic_fetch_add(hits, 1, __ATOMIC_RELAXED);
}
