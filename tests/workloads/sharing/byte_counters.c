// SPDX-License-Identifier: GPL-2.0-only
/* The neighbours are single bytes of one word. */
#include "workload.h"

static struct {
	volatile unsigned char hits PAD;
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
