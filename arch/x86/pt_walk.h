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

/* Goes on until walk->block is a whole block. False at the end of the run. */
bool pt_walk_next_block(struct pt_walk *walk, const struct pt_rates *rates,
			struct aux_reader *reader, struct aux_counts *counts);
