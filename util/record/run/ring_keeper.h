// SPDX-License-Identifier: GPL-2.0-only
/*
 * Empties the rings into memory while the recorder is held up. Among a thousand busy threads an
 * ordinary user's thread gets a few thousandths of a CPU: too little to resolve the samples, but
 * enough to copy them.
 */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "util/record/run/event_set.h"

/* Zeroed is stopped. It must not be moved. */
struct ring_keeper {
	struct kept_ring *rings;
	size_t ring_count;
	ARRAY(pthread_t) threads;
	atomic_size_t next_thread; /* each takes its share of the rings by its number */
	sem_t stop;
	struct buffer draining; /* changes places with a ring's */
};

void ring_keeper_start(struct ring_keeper *keeper, const struct event_set *set);

/* Hands over, oldest first, the records of the set's ring at @position. */
void ring_keeper_drain(struct ring_keeper *keeper, size_t position, kernel_record_taker *take,
		       void *context);

/* Call it before the set is closed. May be called again. */
void ring_keeper_fini(struct ring_keeper *keeper);
