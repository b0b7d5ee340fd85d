// SPDX-License-Identifier: GPL-2.0-only
/* All threads add to the same counter. */
#include "workload.h"

static long total ALONE;

static void setup(void)
{
	DATA(total);
}

static void work(int id)
{
	REPEAT(i)
		__atomic_fetch_add(&total, id, __ATOMIC_RELAXED);
}
