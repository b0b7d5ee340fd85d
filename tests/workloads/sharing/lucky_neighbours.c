// SPDX-License-Identifier: GPL-2.0-only
/* Two counters that a line's boundary happens to part. Padded, their type keeps them apart. */
#include "workload.h"

struct counters {
	long sent PAD;
	long received PAD;
};

static struct counters *counters;

static void setup(void)
{
	/* As malloc() might place it, but the same in every run. */
	char *block = aligned_alloc(128, 128 + sizeof(*counters));

	counters = (struct counters *)(block + (_Alignof(struct counters) > 8 ? 0 : 56));
	memset(counters, 0, sizeof(*counters));
	DATA(*counters);
}

static __attribute__((noinline)) void count(struct counters *into, int id)
{
	REPEAT(i) {
		if (id)
			__atomic_fetch_add(&into->received, 1, __ATOMIC_RELAXED);
		else
			__atomic_fetch_add(&into->sent, 1, __ATOMIC_RELAXED);
	}
}

static void work(int id)
{
	count(counters, id);
}
