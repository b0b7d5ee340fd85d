// SPDX-License-Identifier: GPL-2.0-only
/* One contended store among private ones: the stall may surface at any of them. */
#include "workload.h"

static struct {
	volatile long last PAD;
} progress[MAX_THREADS] ALONE;
static struct {
	volatile long lines[3][16];
} ALONE own[MAX_THREADS];

static void setup(void)
{
	DATA(progress);
}

static void work(int id)
{
	REPEAT(i) {
		progress[id].last = i;
		own[id].lines[0][0] = i;
		own[id].lines[1][0] = i;
		own[id].lines[2][0] = i;
	}
}
