// SPDX-License-Identifier: GPL-2.0-only
/* Each thread adds to its own 16 bytes with vector instructions. */
#include "workload.h"

typedef float quad __attribute__((vector_size(16)));

static struct {
	volatile quad sum PAD;
} sums[MAX_THREADS] ALONE;

static void setup(void)
{
	DATA(sums);
}

static void work(int id)
{
	const quad step = { 1, 2, 3, 4 };

	REPEAT(i)
		sums[id].sum += step;
}
