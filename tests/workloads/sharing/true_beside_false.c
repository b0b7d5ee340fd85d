// SPDX-License-Identifier: GPL-2.0-only
/* A counter of all threads shares its line with a counter of each, so it must move anyway. */
#include "workload.h"

static struct {
	long total PAD;
	struct {
		long hits PAD;
	} own[MAX_THREADS];
} shared ALONE;

static void setup(void)
{
	DATA(shared);
}

static void work(int id)
{
	REPEAT(i) {
		__atomic_fetch_add(&shared.total, 1, __ATOMIC_RELAXED);
		__atomic_fetch_add(&shared.own[id].hits, 1, __ATOMIC_RELAXED);
	}
}
