// SPDX-License-Identifier: GPL-2.0-only
/* Counters in a shared mapping, for processes (-f). */
#include "workload.h"

#include <sys/mman.h>

static struct {
	long hits PAD;
} * counters;

static void setup(void)
{
	size_t size = MAX_THREADS * sizeof(*counters);

	counters = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	announce(counters, size);
}

static void work(int id)
{
	REPEAT(i)
		__atomic_fetch_add(&counters[id].hits, 1, __ATOMIC_RELAXED);
}
