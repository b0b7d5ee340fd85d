// SPDX-License-Identifier: GPL-2.0-only
/* A busy reader beside a writer too rare to cost anything: shared, but no finding. */
#include "workload.h"

static struct {
	volatile long setting PAD;
	volatile long statistic PAD;
} shared ALONE;

static void setup(void)
{
	DATA(shared);
}

static void work(int id)
{
	if (id) {
		shared.statistic++;
		COMPUTE(200000);
	} else {
		REPEAT(i)
			(void)shared.setting;
	}
}
