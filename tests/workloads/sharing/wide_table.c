// SPDX-License-Identifier: GPL-2.0-only
/* Each thread has a column in a table of 256 lines, so no line gets more than a few samples. */
#include "workload.h"

enum {
	ROWS = 256
};

static struct row {
	struct {
		long count PAD;
	} columns[8];
} table[ROWS] ALONE;

static void setup(void)
{
	DATA(table);
}

static void work(int id)
{
	unsigned long dice = id;

	REPEAT(i) {
		dice = dice * 0x2545f4914f6cdd1dUL + 7;
		__atomic_fetch_add(&table[(dice >> 48) % ROWS].columns[id % 8].count, 1,
				   __ATOMIC_RELAXED);
	}
}
