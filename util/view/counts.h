// SPDX-License-Identifier: GPL-2.0-only
/* Samples by where their data came from. A sample has exactly one class. */
#pragma once

#include <stdint.h>

enum access_class {
	CLASS_LOAD_NO_ADDRESS,
	CLASS_LOAD_UNKNOWN,
	CLASS_LOAD_MISS, /* missed a cache, and the source does not say what served it */
	CLASS_LOAD_UNCACHED,
	CLASS_LOAD_IO,
	CLASS_LOAD_FILL_BUFFER,
	CLASS_LOAD_L1,
	CLASS_LOAD_L2,
	CLASS_LOAD_LLC,
	CLASS_LOAD_REMOTE_CACHE,
	CLASS_LOAD_LOCAL_DRAM,
	CLASS_LOAD_REMOTE_DRAM,
	/* The contended classes. */
	CLASS_LOAD_LOCAL_HITM,
	CLASS_LOAD_REMOTE_HITM,
	CLASS_LOAD_PEER_L2,
	CLASS_LOAD_PEER_LLC,
	CLASS_LOAD_REMOTE_PEER,

	CLASS_STORE_NO_ADDRESS,
	CLASS_STORE_UNKNOWN,
	CLASS_STORE_UNCACHED,
	CLASS_STORE_L1_HIT,
	CLASS_STORE_L1_MISS,

	CLASS_NO_ACCESS, /* neither a load nor a store */
	CLASS_COUNT,
};

struct access_counts {
	uint64_t classes[CLASS_COUNT];
	/* These cut across the classes. */
	uint64_t locked, blocked_data, blocked_address;
	uint64_t dram_shared; /* loads from DRAM that another cache also held */
	uint64_t snooped; /* the contended classes, and stores that took the line from a peer */
	uint64_t unmapped;
};

/* Sums of classes, as the reports show them. */
enum counter {
	COUNTER_SAMPLES,
	COUNTER_LOADS,
	COUNTER_STORES,
	COUNTER_LOCKED,
	COUNTER_L1_HIT,
	COUNTER_LCL_HITM,
	COUNTER_RMT_HITM,
	COUNTER_LCL_PEER,
	COUNTER_RMT_PEER,
	COUNTER_LCL_DRAM,
	COUNTER_RMT_DRAM,
	COUNTER_HITM,
	COUNTER_PEER,
	COUNTER_CONTENDED,
	COUNTER_FILL_BUFFER,
	COUNTER_L2_HIT, /* with peers served from an L2 */
	COUNTER_LLC_HIT, /* with peers served from an L3 */
	COUNTER_RMT_HIT, /* with remote peers */
	COUNTER_LLC_MISS,
	COUNTER_STORE_L1_HIT,
	COUNTER_STORE_L1_MISS,
	COUNTER_STORE_UNKNOWN,
};

uint64_t counts_get(const struct access_counts *counts, enum counter counter);
void counts_add(struct access_counts *sum, const struct access_counts *more);
