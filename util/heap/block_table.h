// SPDX-License-Identifier: GPL-2.0-only
/*
 * The history of a recording's blocks, with the call stacks that allocated them. Zeroed is empty.
 */
#pragma once

#include <stdbool.h>

#include "util/base/notes.h"
#include "util/heap/block.h"

struct block_site {
	enum block_kind kind;
	uint32_t first, depth; /* in block_table.returns */
};

/* A process from its fork or exec on. */
struct block_image {
	int32_t pid;
	uint64_t from_ns;
	uint64_t inherits_until_ns; /* how long we know which of its parent's blocks it still has */
};

struct block_table {
	ARRAY(struct heap_block) blocks;
	ARRAY(struct block_site) sites;
	ARRAY(uint64_t) returns;
	ARRAY(struct block_image) images;
	uint64_t left_out; /* blocks that were dropped to bound the table */
	uint64_t cut_off_ns; /* when tracking stopped early, or 0 */
	uint64_t *reach; /* once sorted: for each block, the highest end in its image so far */
};

/* By image, start and time. Do it after the last change, before any look-up. */
void block_table_sort(struct block_table *table);

/*
 * The innermost block of @image that held @addr at @time_ns, or NULL. For TIME_UNKNOWN, the only
 * one that ever held it.
 */
const struct heap_block *block_table_find(const struct block_table *table, uint32_t image,
					  uint64_t addr, uint64_t time_ns);

/* Whether @image had given up the inherited @addr by @time_ns. */
bool block_table_disowned(const struct block_table *table, uint32_t image, uint64_t addr,
			  uint64_t time_ns);

/* Notes what the table lacks. @what is a plural noun. */
void block_table_explain_gaps(const struct block_table *table, const char *what,
			      struct notes *notes);

void block_table_fini(struct block_table *table);
