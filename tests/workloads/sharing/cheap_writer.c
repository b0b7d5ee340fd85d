// SPDX-License-Identifier: GPL-2.0-only
/* A busy reader beside a writer that the timer hardly ever meets. */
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
		REPEAT(i) {
			shared.statistic = i;
			COMPUTE(60);
		}
	} else {
		REPEAT(i)
			(void)shared.setting;
	}
}
