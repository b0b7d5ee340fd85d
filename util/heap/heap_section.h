// SPDX-License-Identifier: GPL-2.0-only
/*
 * The body of EXTENSION_HEAP. In version 1 every number is an unsigned LEB128:
 *
 *   left_out, cut_off_ns
 *   count, then for each image: pid, from_ns, inherits_until_ns
 *   count, then for each site:  kind, depth, the return addresses
 *   count, then for each block: image, start, size, site, from_ns, lifetime
 *
 * A block's start is the difference from that of the block before it, modulo 2^64. Its lifetime
 * is in nanoseconds plus 1, or 0 if it was never freed.
 */
#pragma once

#include "util/base/buffer.h"
#include "util/base/cursor.h"
#include "util/heap/block_table.h"

enum {
	HEAP_SECTION_VERSION = 1
};

void heap_section_encode(struct buffer *out, const struct block_table *table);

/* Fills an empty table, and sorts it. A damaged section leaves it empty. */
bool heap_section_decode(struct block_table *table, struct cursor in);
