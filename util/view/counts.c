// SPDX-License-Identifier: GPL-2.0-only
#include "util/view/counts.h"

#define ONE(class) (1u << (class))
#define FROM_TO(first, last) (2 * ONE(last) - ONE(first))

static const uint32_t classes_of[] = {
	[COUNTER_SAMPLES] = FROM_TO(CLASS_LOAD_NO_ADDRESS, CLASS_NO_ACCESS),
	[COUNTER_LOADS] = FROM_TO(CLASS_LOAD_NO_ADDRESS, CLASS_LOAD_REMOTE_PEER),
	[COUNTER_STORES] = FROM_TO(CLASS_STORE_NO_ADDRESS, CLASS_STORE_L1_MISS),
	[COUNTER_L1_HIT] = ONE(CLASS_LOAD_L1),
	[COUNTER_LCL_HITM] = ONE(CLASS_LOAD_LOCAL_HITM),
	[COUNTER_RMT_HITM] = ONE(CLASS_LOAD_REMOTE_HITM),
	[COUNTER_LCL_PEER] = FROM_TO(CLASS_LOAD_PEER_L2, CLASS_LOAD_PEER_LLC),
	[COUNTER_RMT_PEER] = ONE(CLASS_LOAD_REMOTE_PEER),
	[COUNTER_LCL_DRAM] = ONE(CLASS_LOAD_LOCAL_DRAM),
	[COUNTER_RMT_DRAM] = ONE(CLASS_LOAD_REMOTE_DRAM),
	[COUNTER_HITM] = FROM_TO(CLASS_LOAD_LOCAL_HITM, CLASS_LOAD_REMOTE_HITM),
	[COUNTER_PEER] = FROM_TO(CLASS_LOAD_PEER_L2, CLASS_LOAD_REMOTE_PEER),
	[COUNTER_CONTENDED] = FROM_TO(CLASS_LOAD_LOCAL_HITM, CLASS_LOAD_REMOTE_PEER),
	[COUNTER_FILL_BUFFER] = ONE(CLASS_LOAD_FILL_BUFFER),
	[COUNTER_L2_HIT] = ONE(CLASS_LOAD_L2) | ONE(CLASS_LOAD_PEER_L2),
	[COUNTER_LLC_HIT] = ONE(CLASS_LOAD_LLC) | ONE(CLASS_LOAD_PEER_LLC),
	[COUNTER_RMT_HIT] = ONE(CLASS_LOAD_REMOTE_CACHE) | ONE(CLASS_LOAD_REMOTE_PEER),
	[COUNTER_LLC_MISS] = FROM_TO(CLASS_LOAD_REMOTE_CACHE, CLASS_LOAD_REMOTE_DRAM) |
			     ONE(CLASS_LOAD_REMOTE_HITM) | ONE(CLASS_LOAD_REMOTE_PEER),
	[COUNTER_STORE_L1_HIT] = ONE(CLASS_STORE_L1_HIT),
	[COUNTER_STORE_L1_MISS] = ONE(CLASS_STORE_L1_MISS),
	[COUNTER_STORE_UNKNOWN] = ONE(CLASS_STORE_UNKNOWN),
};

uint64_t counts_get(const struct access_counts *counts, enum counter counter)
{
	uint64_t sum = 0;

	if (counter == COUNTER_LOCKED)
		return counts->locked;
	for (uint32_t left = classes_of[counter]; left; left &= left - 1)
		sum += counts->classes[__builtin_ctz(left)];
	return sum;
}

void counts_add(struct access_counts *sum, const struct access_counts *more)
{
	for (int i = 0; i < CLASS_COUNT; i++)
		sum->classes[i] += more->classes[i];
	sum->locked += more->locked;
	sum->blocked_data += more->blocked_data;
	sum->blocked_address += more->blocked_address;
	sum->dram_shared += more->dram_shared;
	sum->snooped += more->snooped;
	sum->unmapped += more->unmapped;
}
