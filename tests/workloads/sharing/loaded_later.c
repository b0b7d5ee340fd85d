// SPDX-License-Identifier: GPL-2.0-only
/* The counting is done by a library that is opened after the start. */
#include "workload.h"

#include <dlfcn.h>

static struct {
	long hits PAD;
} counters[MAX_THREADS] ALONE;
static long (*add)(long *hits, long amount, int order) ALONE;

static void setup(void)
{
	void *library = dlopen("libatomic.so.1", RTLD_NOW);

	if (!library)
		abort();
	add = (long (*)(long *, long, int))dlsym(library, "__atomic_fetch_add_8");
	DATA(counters);
}

static void work(int id)
{
	REPEAT(i)
		add(&counters[id].hits, 1, __ATOMIC_RELAXED);
}
