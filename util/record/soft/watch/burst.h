// SPDX-License-Identifier: GPL-2.0-only
/*
 * Watchpoints on a few threads for a moment. Each traps a fixed number of times and is then turned
 * off, so a burst cannot stall the program even if the recorder does.
 */
#pragma once

#include <time.h>

#include "util/base/array.h"
#include "util/base/buffer.h"
#include "util/record/kernel_event.h"
#include "util/record/soft/resolve/snapshot.h"

enum {
	/* Any armed watchpoint slows string instructions many times over, so bursts are short. */
	BURST_NS = 1000000,
	HITS_PER_SLOT = 4,
	SLOTS_PER_THREAD = 4,
	MAX_BURST_THREADS = 9,
};

enum watch_kind {
	WATCH_ACCESSES,
	WATCH_WRITES,
	WATCH_INSTRUCTION, /* traps before it runs */
};

struct watch {
	int32_t tid;
	uint64_t addr; /* of the first slot; the others follow it */
	unsigned slots, slot_bytes;
	enum watch_kind kind;
};

static inline uint64_t watch_slot_address(const struct watch *watch, unsigned slot)
{
	return watch->addr + (uint64_t)slot * watch->slot_bytes;
}

struct burst_result {
	bool armed; /* on at least one thread */
	int errnum; /* of a thread that was refused, or 0 */
	bool lacked_memory; /* it was the thread's ring that was refused */
	uint64_t spent_ns; /* CPU time outside the recorder */
};

/* What sets the debug registers: perf events, or the tracer. */
struct burst_driver {
	void *self;
	void (*start)(void *self, const struct watch *watches, size_t count);
	/* Hands over the hits, as samples of burst_hit_attr(). False if it is not yet over. */
	bool (*end)(void *self, kernel_record_taker *take, void *context,
		    struct burst_result *result);
	void (*free)(void *self); /* may be NULL */
};

struct perf_event_attr burst_hit_attr(const struct instruction_set *set);

/* A hit's address is that of its slot. */
bool burst_parse_hit(const struct instruction_set *set, const void *bytes, size_t size,
		     struct sample_record *hit);

/* The driver that uses perf's breakpoint events. */
struct burst_driver burst_perf_driver(const struct instruction_set *set, clockid_t clock);

/* How much that one takes of the mlock limit, at most. */
uint64_t burst_perf_locked_bytes(const struct instruction_set *set, size_t page_size);
