// SPDX-License-Identifier: GPL-2.0-only
/* Every half millisecond each thread moves on to another slot, never to one that another has. */
#include "workload.h"

static struct {
	long done PAD;
} slots[8] ALONE;

static void setup(void)
{
	DATA(slots);
}

static void work(int id)
{
	long *done = &slots[((long)(seconds_now() / 0.0005) + 3L * id) % 8].done;

	for (int i = 0; i < 500; i++)
		__atomic_fetch_add(done, 1, __ATOMIC_RELAXED);
}
