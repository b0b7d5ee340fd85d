// SPDX-License-Identifier: GPL-2.0-only
/* As changing_slots.c, but all threads move on to the same slot. */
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
	long *done = &slots[(long)(seconds_now() / 0.0005) % 8].done;

	for (int i = 0; i < 500; i++)
		__atomic_fetch_add(done, id, __ATOMIC_RELAXED);
}
