// SPDX-License-Identifier: GPL-2.0-only
/* One thread takes a lock that nobody else wants; the other writes beside it. */
#include "workload.h"

static struct {
	pthread_spinlock_t lock PAD;
	volatile long unrelated PAD;
} shared ALONE;

static void setup(void)
{
	pthread_spin_init(&shared.lock, PTHREAD_PROCESS_PRIVATE);
	DATA(shared);
}

static void work(int id)
{
	REPEAT(i) {
		if (id) {
			shared.unrelated++;
		} else {
			pthread_spin_lock(&shared.lock);
			pthread_spin_unlock(&shared.lock);
		}
	}
}
