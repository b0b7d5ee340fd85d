// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turns allocations and releases, in the order of time, into blocks. Its memory is bounded: beyond
 * a number of live blocks it takes more only from sites that have few. A block that it leaves out
 * has no owner, never a wrong one. Zeroed is empty. One thread.
 *
 * "malloc gives 0x10 at time 1, free at 5, malloc gives 0x10 at 9" makes two blocks, [1, 5) and
 * [9, never). If both came from one site with one size, and nothing else lay there in between, they
 * are joined into [1, never): any sample gets the same answer, and a busy loop takes one entry.
 */
#pragma once

#include "util/heap/block_store.h"

enum {
	LEDGER_MANY_LIVE = 1 << 19,
	LEDGER_FEW_OF_A_SITE = 1 << 10,
	LEDGER_RECENT = 64,
	LEDGER_MAX_PREFETCH = 128,
	LEDGER_REGIONS = 1 << 16,
};

struct image_use {
	uint64_t end_ns; /* 0 while it runs */
	size_t live;
};

struct ledger {
	struct block_store store;
	struct hash_table by_address; /* live blocks, and freed ones that may be taken again */
	bool region_used[LEDGER_REGIONS]; /* by an entry of @by_address, now or before */
	size_t live, orphaned; /* the latter are live blocks of images that have ended */
	ARRAY(struct heap_block) mappings; /* the live ones */
	ARRAY(struct heap_block) disowned;
	ARRAY(struct image_use) images;
	uint64_t allocations;
	struct heap_block recent[LEDGER_RECENT];
};

/* Returns the number by which the other calls know it. */
uint32_t ledger_begin_image(struct ledger *ledger, struct block_image image);
/* Only the first call for an image counts. */
void ledger_end_image(struct ledger *ledger, uint32_t image, uint64_t time_ns);

/*
 * @block needs no end; its site comes from block_store_site(). Both return whether the event came
 * in order: no block at that address was live before an allocation, and one was before a release.
 */
bool ledger_allocate(struct ledger *ledger, struct heap_block block);
bool ledger_free(struct ledger *ledger, uint32_t image, uint64_t start, uint64_t time_ns);
void ledger_unmap(struct ledger *ledger, uint32_t image, uint64_t start, uint64_t size,
		  uint64_t time_ns);

/* A hint that calls for these blocks follow. Their cache misses then overlap. */
void ledger_prefetch(const struct ledger *ledger, uint32_t image, const uint64_t *starts,
		     size_t count);

/*
 * For a recording in several files. Fills an empty @table with everything so far, sorted, and then
 * forgets the blocks that ended before @next_from_ns, where the next file's samples begin.
 */
void ledger_end_part(struct ledger *ledger, struct block_table *table, uint64_t next_from_ns);

/* Moves everything into @table, sorted. Only fini may follow. */
void ledger_close(struct ledger *ledger, struct block_table *table);
void ledger_fini(struct ledger *ledger);
