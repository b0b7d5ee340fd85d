// SPDX-License-Identifier: GPL-2.0-only
/* Each thread takes its own way through a loop, and the timer lands where the two ways meet. */
#include "workload.h"

static struct {
	long head PAD;
	long tail PAD;
} queue ALONE;

static void setup(void)
{
	DATA(queue);
}

static void work(int id)
{
	REPEAT(i) {
		if (id)
			__atomic_fetch_add(&queue.tail, 1, __ATOMIC_RELAXED);
		else
			__atomic_fetch_add(&queue.head, 1, __ATOMIC_RELAXED);
	}
}
