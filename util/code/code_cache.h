// SPDX-License-Identifier: GPL-2.0-only
/* Decodes each function and each block once, however many samples and processes meet it. */
#pragma once

#include "util/base/arena.h"
#include "util/base/hash.h"
#include "util/code/code_block.h"
#include "util/code/swept_code.h"

/* Zeroed is empty. */
struct code_cache {
	struct hash_table functions, blocks, steps;
	struct arena arena;
	uint64_t sweeps;
	size_t swept_bytes;
	size_t window_budget_used; /* in bytes: limits the sweeping outside known functions */
};

enum arrival {
	ARRIVAL_UNKNOWN,
	ARRIVAL_IN_SEQUENCE, /* the instruction before the IP is known to have just run */
};

struct code_place {
	struct code_source source;
	uint64_t owner; /* tells apart images, and processes whose own memory is read */
	uint64_t ip; /* without the bias */
};

/* NULL if the code cannot be read. The block lasts until the next call. */
const struct code_block *code_cache_block(struct code_cache *cache, const struct code_place *place,
					  enum arrival arrival);

/* Whether it is time to start afresh, to bound the memory of a long recording. */
bool code_cache_is_full(const struct code_cache *cache);

/* Leaves the cache empty and usable. */
void code_cache_fini(struct code_cache *cache);
