// SPDX-License-Identifier: GPL-2.0-only
/* One thread uses its thread-local counter; the other writes the next member. */
#include "workload.h"

static _Thread_local struct {
	long own PAD;
	long lent PAD;
} local ALONE;
static long *_Atomic lent ALONE;

static void setup(void)
{
}

static void work(int id)
{
	long *borrowed = lent;

	if (!id && !borrowed) {
		DATA(local);
		lent = &local.lent;
	}
	if (!id) {
		REPEAT(i)
			__atomic_fetch_add(&local.own, 1, __ATOMIC_RELAXED);
	} else if (borrowed) {
		REPEAT(i)
			__atomic_fetch_add(borrowed, 1, __ATOMIC_RELAXED);
	}
}
