// SPDX-License-Identifier: GPL-2.0-only
/* All threads read one line, which nobody writes. */
#include "workload.h"

static struct {
	volatile long value PAD;
} table[MAX_THREADS] ALONE;

static void setup(void)
{
	DATA(table);
}

static void work(int id)
{
	REPEAT(i) {
		(void)table[id].value;
		(void)table[2].value;
	}
}
