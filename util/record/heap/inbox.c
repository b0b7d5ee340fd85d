// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/heap/inbox.h"

#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/shm.h>

#include "util/base/alloc.h"

enum {
	MIN_CPUS = 8, /* so that a small machine has spare rings for preempted threads too */
	PREFETCH_WORDS = 128,
	WAIT_NS = 20 * 1000 * 1000,
};

/* The stamps of the events that are due. */
struct stamp_range {
	uint64_t first, last;
};

struct ring_reader {
	struct channel_ring *ring;
	uint64_t tail, head;
	uint64_t order; /* of the event at @tail; UINT64_MAX if there is none */
	struct heap_event event;
};

bool inbox_open(struct inbox *inbox, struct error *err)
{
	uint32_t rings = 2 * MAX(sysconf(_SC_NPROCESSORS_CONF), MIN_CPUS);
	int id = shmget(IPC_PRIVATE, sizeof(struct channel) + rings * sizeof(struct channel_ring),
			SHM_NORESERVE | 0600);
	struct channel *channel = id < 0 ? NULL : shmat(id, NULL, 0);
	int errnum = errno;

	/* Linux lets others attach to a removed segment for as long as we are attached. */
	if (id >= 0)
		shmctl(id, IPC_RMID, NULL);
	if (!channel || (intptr_t)channel == -1)
		return error_system(err, errnum, "cannot make System V shared memory for --heap");
	channel->token = channel_now_ns();
	channel->recorder_pid = getpid();
	channel->pid_namespace = channel_own_pid_namespace();
	channel->ring_count = inbox->ring_count = rings;
	tick_clock_start(&inbox->clock);
	channel->ticks = inbox->clock.ticks;
	inbox->channel = channel;
	inbox->readers = xcalloc(rings, sizeof(*inbox->readers));
	snprintf(inbox->address, sizeof(inbox->address), "%d:%" PRIu64, id, channel->token);
	return true;
}

static void peek(struct ring_reader *reader, struct stamp_range due)
{
	const struct heap_event *event = &reader->event;
	uint64_t left = reader->head - reader->tail;

	reader->order = UINT64_MAX;
	if (!left)
		return;
	memcpy(&reader->event, channel_ring_at(reader->ring, reader->tail), sizeof(*event));
	__builtin_prefetch(channel_ring_at(reader->ring, reader->tail + PREFETCH_WORDS));
	if (left > CHANNEL_RING_WORDS || event->depth > BLOCK_MAX_STACK_DEPTH ||
	    left < (uint64_t)HEAP_EVENT_WORDS + event->depth)
		reader->tail = reader->head;
	else if (event->stamp >= due.first && event->stamp <= due.last)
		/* With equal stamps the release goes first: its address is being reused. */
		reader->order = event->stamp << 1 | (event->operation == HEAP_ALLOCATED);
}

/* Keeps @readers a binary heap with the earliest event on top. */
static void sift_down(struct ring_reader *readers, size_t count, size_t at)
{
	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && readers[child + 1].order < readers[child].order;
		if (readers[at].order <= readers[child].order)
			return;
		struct ring_reader later = readers[at];

		readers[at] = readers[child];
		readers[child] = later;
	}
}

/* Returns how many rings hold events. */
static size_t start_readers(struct inbox *inbox, struct stamp_range due)
{
	size_t count = 0;

	for (size_t i = 0; i < inbox->ring_count; i++) {
		struct ring_reader reader = { .ring = &inbox->channel->rings[i] };

		reader.tail = reader.ring->tail;
		reader.head = reader.ring->head;
		if (reader.head == reader.tail)
			continue;
		peek(&reader, due);
		inbox->readers[count++] = reader;
	}
	for (size_t i = count / 2; i--;)
		sift_down(inbox->readers, count, i);
	return count;
}

/* Returns how many it filled. */
static size_t take_batch(struct ring_reader *readers, size_t count, const struct tick_clock *clock,
			 struct stamp_range due, struct inbox_event *batch)
{
	struct ring_reader *first = readers;
	size_t filled = 0;

	while (count && first->order != UINT64_MAX && filled < INBOX_BATCH) {
		batch[filled] = (struct inbox_event){ first->event, first->ring,
						      channel_ring_at(first->ring, first->tail) +
							      HEAP_EVENT_WORDS };
		batch[filled++].event.time_ns = tick_clock_ns(clock, first->event.stamp);
		assert(first->head - first->tail >=
		       (uint64_t)HEAP_EVENT_WORDS + first->event.depth);
		first->tail += HEAP_EVENT_WORDS + first->event.depth;
		peek(first, due);
		sift_down(readers, count, 0);
	}
	return filled;
}

static void drain_window(struct inbox *inbox, const struct tick_clock *clock,
			 struct stamp_range due, inbox_taker *take, void *context)
{
	size_t count = start_readers(inbox, due), filled;
	struct inbox_event batch[INBOX_BATCH];

	while ((filled = take_batch(inbox->readers, count, clock, due, batch)))
		take(context, batch, filled);
	for (size_t i = 0; i < count; i++)
		inbox->readers[i].ring->tail = inbox->readers[i].tail;
}

void inbox_drain(struct inbox *inbox, inbox_taker *take, void *context)
{
	struct tick_clock before = inbox->clock;

	inbox->doorbell = inbox->channel->doorbell;
	tick_clock_read(&inbox->clock);
	uint64_t now = inbox->clock.now.stamp;

	/* A suspend may reset the counter. What was stamped before it would never fall due. */
	if (now < before.now.stamp / 2)
		drain_window(inbox, &before,
			     (struct stamp_range){ before.now.stamp / 2, INT64_MAX - 1 }, take,
			     context);
	drain_window(inbox, &inbox->clock, (struct stamp_range){ 0, now }, take, context);
	inbox->channel->drains++;
	if (atomic_exchange(&inbox->channel->has_waiters, false))
		syscall(SYS_futex, &inbox->channel->drains, FUTEX_WAKE, INT32_MAX, NULL, NULL, 0);
}

void inbox_wait(const struct inbox *inbox)
{
	syscall(SYS_futex, &inbox->channel->doorbell, FUTEX_WAIT, inbox->doorbell,
		&(struct timespec){ .tv_nsec = WAIT_NS }, NULL, 0);
}

void inbox_wake(const struct inbox *inbox)
{
	channel_ring_doorbell(inbox->channel);
}

void inbox_accept_caller(struct inbox *inbox, uint32_t image, uint64_t caller)
{
	uint64_t key = channel_caller_key(image, caller);
	_Atomic uint64_t *slots = &inbox->channel->sufficient[channel_caller_slot(key)];

	if (slots[0] == key || slots[1] == key)
		return;
	slots[1] = slots[0];
	slots[0] = key;
}

void inbox_fini(struct inbox *inbox)
{
	if (inbox->channel) {
		inbox->channel->closed_ns = channel_now_ns();
		shmdt(inbox->channel);
	}
	free(inbox->readers);
	*inbox = (struct inbox){ 0 };
}
