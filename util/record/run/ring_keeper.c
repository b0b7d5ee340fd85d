// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/run/ring_keeper.h"

#include "util/base/clock.h"
#include "util/base/thread.h"

enum {
	MAX_THREADS = 4, /* each has a share of the CPUs of its own */
	PATIENCE_NS = 400 * NS_PER_MS, /* longer than the recorder's usual sleep */
	MAX_KEPT_BYTES = 256 << 20, /* of all rings */
	USUAL_BYTES = 4 << 20, /* a buffer that has grown beyond this is given back */
};

struct kept_ring {
	struct kernel_event *owner; /* may be NULL */
	pthread_mutex_t lock; /* of the ring's tail, and of what follows */
	struct buffer records;
	bool was_drained; /* since its thread last looked */
};

static void keep_record(void *records, const void *bytes, size_t size)
{
	buffer_add(records, bytes, size);
}

static void keep_if_neglected(struct kept_ring *ring, size_t max_bytes)
{
	pthread_mutex_lock(&ring->lock);
	if (ring->owner && !ring->was_drained && ring->records.size < max_bytes)
		kernel_event_drain(ring->owner, keep_record, &ring->records);
	ring->was_drained = false;
	pthread_mutex_unlock(&ring->lock);
}

static bool is_stopped_within(struct ring_keeper *keeper, uint64_t wait_ns)
{
	uint64_t until_ns = clock_ns(CLOCK_MONOTONIC) + wait_ns;

	return !sem_clockwait(
		&keeper->stop, CLOCK_MONOTONIC,
		&(struct timespec){ until_ns / NS_PER_SECOND, until_ns % NS_PER_SECOND });
}

static void *keep(void *context)
{
	struct ring_keeper *keeper = context;
	size_t first = keeper->next_thread++;

	while (!is_stopped_within(keeper, PATIENCE_NS))
		for (size_t i = first; i < keeper->ring_count; i += MAX_THREADS)
			keep_if_neglected(&keeper->rings[i], MAX_KEPT_BYTES / keeper->ring_count);
	return NULL;
}

void ring_keeper_start(struct ring_keeper *keeper, const struct event_set *set)
{
	pthread_t thread;

	keeper->ring_count = set->rings.count;
	keeper->rings = xcalloc(keeper->ring_count, sizeof(*keeper->rings));
	for (size_t i = 0; i < keeper->ring_count; i++)
		keeper->rings[i] =
			(struct kept_ring){ set->rings.items[i].owner, PTHREAD_MUTEX_INITIALIZER };
	sem_init(&keeper->stop, 0, 0);
	/* Rings that get no thread overflow sooner, which is counted and warned of. */
	while (keeper->threads.count < MIN(keeper->ring_count, MAX_THREADS) &&
	       thread_start_beside(&thread, keep, keeper))
		ARRAY_PUSH(&keeper->threads, thread);
}

void ring_keeper_drain(struct ring_keeper *keeper, size_t position, kernel_record_taker *take,
		       void *context)
{
	struct kept_ring *ring = &keeper->rings[position];
	struct buffer *records = &keeper->draining, spare = *records;
	struct record record;

	pthread_mutex_lock(&ring->lock);
	if (ring->owner)
		kernel_event_drain(ring->owner, keep_record, &ring->records);
	*records = ring->records;
	ring->records = spare;
	ring->was_drained = true;
	pthread_mutex_unlock(&ring->lock);
	struct cursor in = cursor_of(records->bytes, records->size, false);

	for (const uint8_t *start = in.next; record_next(&in, &record); start = in.next)
		take(context, start, record.size);
	records->size = 0;
	if (records->capacity > USUAL_BYTES)
		buffer_fini(records);
}

void ring_keeper_fini(struct ring_keeper *keeper)
{
	for (size_t i = 0; i < keeper->threads.count; i++)
		sem_post(&keeper->stop);
	ARRAY_FOR_EACH(thread, &keeper->threads)
		pthread_join(*thread, NULL);
	for (size_t i = 0; i < keeper->ring_count; i++)
		buffer_fini(&keeper->rings[i].records);
	free(keeper->rings);
	ARRAY_FREE(&keeper->threads);
	buffer_fini(&keeper->draining);
	*keeper = (struct ring_keeper){ 0 };
}
