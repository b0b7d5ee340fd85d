// SPDX-License-Identifier: GPL-2.0-only
/*
 * Watchpoints on a few threads for a moment. Each traps a fixed number of times and then turns
 * itself off in the kernel, so a burst cannot stall the program even if the recorder does.
 */
#pragma once

#include "util/base/array.h"
#include "util/base/buffer.h"
#include "util/record/kernel_event.h"
#include "util/record/soft/resolve/snapshot.h"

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

struct burst_slot {
	struct kernel_event *event;
	bool has_ring;
};

/* Set @set and zero the rest. */
struct burst {
	const struct instruction_set *set;
	ARRAY(struct burst_slot) slots;
};

/* As many of the slots as the thread has free. False, with errno, if that is none. */
bool burst_add(struct burst *burst, const struct watch *watch);

void burst_start(struct burst *burst);

/* Hands over the hits, thread by thread, and leaves the burst empty. */
void burst_end(struct burst *burst, kernel_record_taker *take, void *context);

/* A hit's address is that of its slot. */
bool burst_parse_hit(const struct instruction_set *set, const void *bytes, size_t size,
		     struct sample_record *hit);

void burst_fini(struct burst *burst);
