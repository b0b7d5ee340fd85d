// SPDX-License-Identifier: GPL-2.0-only
/* The same offset from each thread pointer is a different line. */
#include "workload.h"

static _Thread_local volatile long counter;

static void setup(void)
{
}

static void work(int id)
{
	REPEAT(i)
		counter += id;
}
