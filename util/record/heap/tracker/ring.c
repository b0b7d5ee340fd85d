// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/heap/tracker/ring.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <string.h>

#include "util/base/macros.h"

enum {
	DOORBELL_WORDS = CHANNEL_RING_WORDS / 4,
	PREFETCH_WORDS = 64,
	PAUSE_NS = 200 * 1000,
	/* Counted, not timed, so that a job stopped from the shell goes on afterwards. */
	MAX_PAUSES = 20 * 1000,
};

static inline bool try_lock(struct channel_ring *ring, int32_t pid)
{
	int32_t nobody = 0;

	return atomic_compare_exchange_strong_explicit(&ring->holder, &nobody, pid,
						       memory_order_acquire, memory_order_relaxed);
}

static inline void unlock(struct channel_ring *ring)
{
	atomic_store_explicit(&ring->holder, 0, memory_order_release);
}

static inline struct channel_ring *lock_ring(struct channel *channel, int32_t pid)
{
	uint32_t cpus = channel->ring_count / 2, cpu = sched_getcpu();

	if (UNLIKELY(cpu >= cpus))
		cpu %= cpus;
	if (LIKELY(try_lock(&channel->rings[cpu], pid)))
		return &channel->rings[cpu];
	for (uint32_t i = 0; i < cpus; i++) {
		struct channel_ring *spare = &channel->rings[cpus + (cpu + i) % cpus];

		if (try_lock(spare, pid))
			return spare;
	}
	return NULL;
}

static inline bool has_room(struct channel_ring *ring, uint64_t new_head)
{
	if (UNLIKELY(new_head - ring->known_tail > CHANNEL_RING_WORDS))
		ring->known_tail = atomic_load_explicit(&ring->tail, memory_order_acquire);
	return new_head - ring->known_tail <= CHANNEL_RING_WORDS;
}

static void wake_recorder(struct channel *channel)
{
	int saved_errno = errno;

	channel_ring_doorbell(channel);
	errno = saved_errno;
}

static inline bool try_write(struct channel *channel, int32_t pid, const struct heap_event *event,
			     const uint64_t *returns)
{
	struct channel_ring *ring = lock_ring(channel, pid);

	if (UNLIKELY(!ring))
		return false;
	uint64_t head = atomic_load_explicit(&ring->head, memory_order_relaxed);
	uint64_t new_head = head + HEAP_EVENT_WORDS + event->depth;
	uint64_t *at = channel_ring_at(ring, head);
	bool fits = has_room(ring, new_head);

	if (LIKELY(fits)) {
		uint64_t stamp = channel_stamp(channel->ticks);

		/* Stamping @event first would make the copy wait for that store: 6 ns. */
		memcpy(at, event, sizeof(*event));
		at[offsetof(struct heap_event, stamp) / sizeof(*at)] = stamp;
		for (size_t i = 0; i < event->depth; i++)
			at[HEAP_EVENT_WORDS + i] = returns[i];
		atomic_store_explicit(&ring->head, new_head, memory_order_release);
	}
	unlock(ring);
	/* The next lock waits for our stores, and they for lines that the recorder has read. */
	__builtin_prefetch(channel_ring_at(ring, head + PREFETCH_WORDS), 1);
	if (UNLIKELY(!fits || head / DOORBELL_WORDS != new_head / DOORBELL_WORDS))
		wake_recorder(channel);
	return fits;
}

/* Not nanosleep(): a thread must not be cancelled inside malloc(). */
static void pause_briefly(struct channel *channel)
{
	int saved_errno = errno;
	uint32_t never_woken = 0;

	atomic_fetch_add(&channel->waits, 1);
	syscall(SYS_futex, &never_woken, FUTEX_WAIT_PRIVATE, 0,
		&(struct timespec){ .tv_nsec = PAUSE_NS }, NULL, 0);
	errno = saved_errno;
}

static bool recorder_is_gone(const struct channel *channel)
{
	int saved_errno = errno;
	bool gone = kill(channel->recorder_pid, 0) && errno == ESRCH;

	errno = saved_errno;
	return gone;
}

void ring_write(struct channel *channel, int32_t pid, const struct heap_event *event,
		const uint64_t *returns)
{
	for (unsigned pauses = 0; UNLIKELY(!try_write(channel, pid, event, returns)); pauses++) {
		if (pauses == MAX_PAUSES || recorder_is_gone(channel))
			atomic_compare_exchange_strong(&channel->closed_ns, &(uint64_t){ 0 },
						       channel_now_ns());
		if (channel->closed_ns)
			return;
		pause_briefly(channel);
	}
}
