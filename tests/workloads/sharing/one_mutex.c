// SPDX-License-Identifier: GPL-2.0-only
/* All threads take the same mutex, and change what it guards. */
#include "workload.h"

static struct {
	pthread_mutex_t mutex PAD;
	volatile long total PAD;
} shared ALONE = { PTHREAD_MUTEX_INITIALIZER, 0 };

static void setup(void)
{
	DATA(shared);
}

static void work(int id)
{
	REPEAT(i) {
		pthread_mutex_lock(&shared.mutex);
		shared.total += id;
		pthread_mutex_unlock(&shared.mutex);
	}
}
