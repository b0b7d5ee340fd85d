// SPDX-License-Identifier: GPL-2.0-only
/* All threads read a constant, which takes the miss, and then update the word beside it. */
#include "workload.h"

static struct {
	volatile long step PAD;
	long state PAD;
} descriptor ALONE;

static void setup(void)
{
	DATA(descriptor);
}

static void work(int id)
{
	REPEAT(i) {
		__atomic_fetch_add(&descriptor.state, descriptor.step + id, __ATOMIC_RELAXED);
		COMPUTE(30);
	}
}
