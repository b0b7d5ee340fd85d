// SPDX-License-Identifier: GPL-2.0-only
/*
 * From a thread's registers to the accesses around its IP. It needs only snapshots and side-band
 * records, so any sampler can feed it. One thread.
 */
#pragma once

#include "util/code/code_cache.h"
#include "util/record/soft/resolve/processes.h"
#include "util/record/soft/resolve/replay.h"
#include "util/record/soft/resolve/thread_pointers.h"

/* Set @set and zero the rest. */
struct resolver {
	const struct instruction_set *set;
	struct processes processes;
	struct code_cache code;
	struct hash_table images, frame_distances;
	struct thread_pointers thread_pointers;
	unsigned generation; /* how often the caches were emptied */
};

/* @out is empty where the code cannot be read. */
void resolver_find(struct resolver *resolver, const struct snapshot *snapshot, enum arrival arrival,
		   struct accesses *out);

/*
 * The return addresses of the snapshot's thread, innermost first, as far as its stack copy reaches.
 * Of the registers, the stack pointer is enough for most code. Returns how many, up to @room.
 */
size_t resolver_unwind(struct resolver *resolver, const struct snapshot *snapshot,
		       uint64_t *returns, size_t room);

/* Give it every record that is no sample, in time order. */
void resolver_follow(struct resolver *resolver, const struct record *record);

void resolver_fini(struct resolver *resolver);
