// SPDX-License-Identifier: GPL-2.0-only
/* Structs of a line each, in an array that starts in the middle of a line. */
#include "workload.h"

static struct sums {
	volatile long count, x, y, xx, yy, xy, least, most;
} PAD *sums;

static void setup(void)
{
	size_t size = sizeof(*sums) * (MAX_THREADS + 2);
	char *block = memset(aligned_alloc(128, size), 0, size);

	sums = (struct sums *)(block + (_Alignof(struct sums) > 8 ? 0 : 32));
	announce(block, size);
}

static void work(int id)
{
	struct sums *own = &sums[id];

	REPEAT(i) {
		own->count++;
		own->x += i;
		own->xx += i * i;
		own->xy += i * id;
		own->most = i;
	}
}
