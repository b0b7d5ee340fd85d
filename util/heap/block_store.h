// SPDX-License-Identifier: GPL-2.0-only
/*
 * Fills a block table within fixed bounds, however long the run. When it is full it forgets the
 * blocks that samples are least likely to need: short-lived ones from the busiest sites.
 * Zeroed is empty. One thread.
 */
#pragma once

#include "util/base/hash.h"
#include "util/heap/block_table.h"

enum {
	STORE_MAX_BLOCKS = 1 << 19, /* of those that have ended */
	STORE_MAX_STACKS = 1 << 17,
};

#define NO_SITE UINT32_MAX

struct site_use {
	uint64_t key; /* a hash of the kind and the stack */
	uint64_t blocks, live;
};

struct block_store {
	struct block_table table;
	struct hash_table site_uses; /* in the order of table.sites */
	unsigned min_priority; /* of a block that is still kept */
};

/* Once there are too many stacks, the caller stands for the stack; in the end, NO_SITE. */
uint32_t block_store_site(struct block_store *store, enum block_kind kind, const uint64_t *returns,
			  size_t depth);

static inline struct site_use *block_store_site_use(const struct block_store *store, uint32_t site)
{
	return &HASH_ENTRIES(&store->site_uses, struct site_use)[site];
}

/* Adds a block that has ended. */
void block_store_add(struct block_store *store, const struct heap_block *block);

void block_store_fini(struct block_store *store);
