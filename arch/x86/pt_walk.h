// SPDX-License-Identifier: GPL-2.0-only
/* Walks the packets of an Intel PT stream and collects its PEBS blocks. One thread. */
#pragma once

#include "arch/x86/pt_time.h"
#include "util/sample/aux_decoder.h"

enum pebs_item {
	PEBS_RIP, /* of the next instruction */
	PEBS_IP,
	PEBS_COUNTERS, /* a bit for each one that overflowed */
	PEBS_TSC,
	PEBS_ADDRESS,
	PEBS_SOURCE,
	PEBS_LATENCY,
	PEBS_TRANSACTION,
	PEBS_ITEM_COUNT,
};

struct pebs_block {
	uint64_t items[PEBS_ITEM_COUNT]; /* 0 if absent */
	uint8_t present; /* a bit for each item */
};

static inline bool pebs_block_has(const struct pebs_block *block, enum pebs_item item)
{
	return block->present >> item & 1;
}

/* Zeroed is the start of a run. */
struct pt_walk {
	struct pebs_block block;
	struct pt_time time;
	uint64_t last_ip;

	/* The rest is the walk's own. */
	struct pt_context context;
	uint8_t block_type;
	bool synced, was_synced, awaits_fup;
};

struct pt_walk_setup {
	const struct pt_rates *rates;
	uint64_t reference; /* a TSC near the run */
	struct aux_counts *counts;
};

/* Goes on until walk->block is a whole block. False at the end of the run. */
bool pt_walk_next_block(struct pt_walk *walk, const struct pt_walk_setup *setup,
			struct aux_reader *reader);

/* The parts of that, for a caller that reads whole segments. */

/* Moves to the next PSB. */
void pt_walk_synchronize(struct pt_walk *walk, struct aux_reader *reader,
			 struct aux_counts *counts);

enum {
	PT_SEGMENT_MAX = 65 << 20 /* the longest PSB period is 64 MiB */
};

/* The bytes from the PSB that @reader is at up to the next, cut to the limit. None at the end. */
void pt_read_segment(struct aux_reader *reader, struct buffer *segment);

/* Takes the packet at the start of @in. True if it completes walk->block. */
bool pt_walk_step(struct pt_walk *walk, const struct pt_walk_setup *setup, struct cursor in,
		  struct pt_packet *packet);

/* After the last packet of a segment or run. */
void pt_walk_end(struct pt_walk *walk, struct aux_counts *counts);
