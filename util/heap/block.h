// SPDX-License-Identifier: GPL-2.0-only
/* A stretch of memory with one owner for a stretch of time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The numbers are part of the file format. */
enum block_kind {
	BLOCK_MALLOC = 0, /* the whole family, and Rust's default allocator */
	BLOCK_NEW = 1,
	BLOCK_NEW_ARRAY = 2, /* may start with a count of the elements, which is part of the size */
	BLOCK_MMAP = 3,
	BLOCK_SLAB = 4,
	BLOCK_DISOWNED = 5, /* a child gave up what it inherited; never an answer of ownership.h */
	BLOCK_KIND_COUNT,
};

enum {
	BLOCK_MAX_STACK_DEPTH = 32
};

#define BLOCK_NEVER_FREED UINT64_MAX

struct heap_block {
	uint64_t start, size;
	uint64_t from_ns, until_ns;
	uint32_t image; /* the run of a program that it belongs to */
	uint32_t site;
};

/* In space; the times are not looked at. */
static inline bool blocks_overlap(const struct heap_block *a, const struct heap_block *b)
{
	return a->image == b->image && a->start < b->start + b->size &&
	       b->start < a->start + a->size;
}
