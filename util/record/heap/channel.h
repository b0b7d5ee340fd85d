// SPDX-License-Identifier: GPL-2.0-only
/*
 * The shared memory through which trackers report to the recorder. It has a ring for each CPU, not
 * for each thread: so the tracker keeps no state that an exit, exec or kill could strand, and no
 * two CPUs write to one cache line. A writer locks a ring for one event, and takes a spare one when
 * the holder was preempted. If it gets no ring or no room, it sleeps until the next drain.
 *
 * The recorder merges the rings by time stamp, up to the moment at which its drain began. For that
 * to be the true order, a release is published before it happens and an allocation afterwards, each
 * stamped under the lock. Say CPU 0 frees address A, and CPU 1 then gets A from malloc(). Ring 0
 * had "free A" before A could be handed out, so a drain that takes "allocate A" from ring 1 also
 * sees the release, with an earlier stamp. See struct reordering for stamps that are slightly off.
 */
#pragma once

#include <linux/futex.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/base/clock.h"
#include "util/base/macros.h"
#include "util/heap/block.h"

/* Holds "SEGMENT:TOKEN": the System V id, and a number that tells our segment from another. */
#define CHANNEL_VARIABLE "MEMPROF_HEAP"

enum {
	CHANNEL_RING_WORDS = 1 << 18,
	CHANNEL_CALLER_SLOTS = 1 << 16,
	CHANNEL_APART = 128, /* prefetchers pair the lines */
};

enum heap_operation {
	HEAP_EXECUTED, /* the first event of an image; its address is the pid */
	HEAP_FORKED, /* the same, in a child that inherits blocks */
	HEAP_ALLOCATED,
	HEAP_FREED,
	HEAP_UNMAPPED,
};

/* In a ring, @depth return addresses follow it. */
struct heap_event {
	union {
		uint64_t stamp; /* in a ring */
		uint64_t time_ns; /* once the recorder has taken it */
	};
	uint64_t address, size;
	uint32_t image; /* a process from its fork or exec on; never 0 */
	uint8_t operation, kind;
	uint8_t depth;
	uint8_t suffices; /* the stack stops at an accepted caller, so there is nothing to judge */
};

enum {
	HEAP_EVENT_WORDS = sizeof(struct heap_event) / sizeof(uint64_t)
};

/* Positions count words and never wrap. */
struct channel_ring {
	_Alignas(CHANNEL_APART) _Atomic int32_t holder; /* the pid that has locked it, or 0 */
	_Atomic uint64_t head;
	uint64_t known_tail; /* spares the writers a look at the recorder's line */
	_Alignas(CHANNEL_APART) _Atomic uint64_t tail;
	_Alignas(CHANNEL_APART)
		uint64_t words[CHANNEL_RING_WORDS + HEAP_EVENT_WORDS + BLOCK_MAX_STACK_DEPTH];
};

/* An event is never split: one that starts near the end runs on into the words after it. */
static inline uint64_t *channel_ring_at(struct channel_ring *ring, uint64_t position)
{
	return &ring->words[position % CHANNEL_RING_WORDS];
}

struct channel {
	uint64_t token;
	uint64_t pid_namespace;
	int32_t recorder_pid;
	uint32_t ring_count; /* the second half are the spares */
	uint32_t ticks; /* for channel_stamp() */
	_Atomic uint64_t closed_ns; /* when tracking ended, or 0 */

	_Alignas(CHANNEL_APART) _Atomic uint32_t image_count;
	_Atomic uint32_t doorbell; /* a futex that wakes the recorder */
	_Atomic uint32_t
		drains; /* a futex that wakes the writers, when the recorder has made room */
	_Atomic uint32_t has_waiters;
	_Atomic uint64_t waited_ns; /* by all writers together */
	_Atomic uint32_t met_sanitizer, met_musl, met_own_malloc; /* in any process */

	/* The keys of callers at which unwinding stops. Only the recorder writes them. */
	_Alignas(CHANNEL_APART) _Atomic uint64_t sufficient[CHANNEL_CALLER_SLOTS];
	struct channel_ring rings[];
};

static inline uint64_t channel_now_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC_RAW);
}

#ifdef __x86_64__
#define CHANNEL_HAS_TICKS true
#else
#define CHANNEL_HAS_TICKS false
#endif

static inline uint64_t channel_stamp(bool ticks UNUSED)
{
#ifdef __x86_64__
	if (LIKELY(ticks))
		return __builtin_ia32_rdtsc();
#endif
	return channel_now_ns();
}

static inline void channel_ring_doorbell(struct channel *channel)
{
	atomic_fetch_add(&channel->doorbell, 1);
	syscall(SYS_futex, &channel->doorbell, FUTEX_WAKE, 1, NULL, NULL, 0);
}

/* Unlocks the rings that a thread of @pid held when it was killed, or ended by an exec. */
static inline void channel_release_rings(struct channel *channel, size_t count, int32_t pid)
{
	for (size_t i = 0; i < count; i++)
		if (channel->rings[i].holder == pid)
			channel->rings[i].holder = 0;
}

/* 0 if procfs does not say. */
static inline uint64_t channel_own_pid_namespace(void)
{
	struct stat status;

	return stat("/proc/self/ns/pid", &status) ? 0 : status.st_ino;
}

static inline uint64_t channel_caller_key(uint32_t image, uint64_t caller)
{
	return (caller ^ (uint64_t)image << 44) * UINT64_C(0x9e3779b97f4a7c15);
}

/* A key is in this slot or the one after it. */
static inline size_t channel_caller_slot(uint64_t key)
{
	return (key >> 40) % CHANNEL_CALLER_SLOTS & ~(size_t)1;
}
