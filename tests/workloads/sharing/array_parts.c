// SPDX-License-Identifier: GPL-2.0-only
/* Each thread sweeps its part of an array; only the lines at the borders are shared. */
#include "workload.h"

static struct {
	volatile long values[BATCH + 4] PAD;
} parts[MAX_THREADS] ALONE;

static void setup(void)
{
	DATA(parts);
}

static void work(int id)
{
	REPEAT(i)
		parts[id].values[i + 4L * (i & 1)] += i;
}
