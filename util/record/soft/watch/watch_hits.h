// SPDX-License-Identifier: GPL-2.0-only
/* Hits wait here until the other records reach their time, and are then traced to an access. */
#pragma once

#include "util/base/buffer.h"
#include "util/record/soft/resolve/resolver.h"
#include "util/record/soft/watch/hot_lines.h"

struct watch_hit {
	uint64_t time_ns;
	size_t offset, size; /* of its record */
	struct watch_key line;
	unsigned slot_bytes;
	unsigned turn; /* chooses the part of the line that each thread watches */
	int32_t known_tid; /* the thread that the timer saw on the line */
	bool probe; /* of an instruction; the line and slots mean nothing */
};

/* Zeroed is empty. */
struct watch_hits {
	ARRAY(struct watch_hit) list; /* the latest first */
	struct buffer records;
};

/* Copies the record, and fills in the hit's offset. */
void watch_hits_add(struct watch_hits *hits, struct watch_hit hit, const void *record);

/* Removes the earliest hit, unless it is after @time_ns. Its record lasts until the next add. */
bool watch_hits_take(struct watch_hits *hits, uint64_t time_ns, struct watch_hit *hit);

/*
 * The access that touched the slot. If the instruction has overwritten its own pointer, and is at
 * least as wide as the slot, the slot stands for it; if it is narrower, the address is 0.
 */
bool watch_hit_trace(const struct watch_hit *hit, const struct sample_record *sample,
		     struct resolver *resolver, struct access *out);

/* The address that the probed instruction is about to use, or 0. */
uint64_t watch_probe_trace(const struct sample_record *sample, struct resolver *resolver);

void watch_hits_fini(struct watch_hits *hits);
