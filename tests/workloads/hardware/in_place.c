// SPDX-License-Identifier: GPL-2.0-only
/* Each thread increments its own counter; on x86 with one instruction that loads and stores. */
#include "../sharing/workload.h"

static struct {
	long hits;
} counters[MAX_THREADS] ALONE;

static void setup(void)
{
	DATA(counters);
}

static __attribute__((noinline)) void count(int id)
{
	REPEAT(i)
	{
		counters[id].hits++;
		__asm__ volatile("" : : : "memory");
	}
}

static __attribute__((noinline)) void work(int id)
{
	count(id);
	__asm__ volatile(""); /* keeps that call from becoming a jump */
}
