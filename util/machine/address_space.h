// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds which of one owner's mappings held an address at a time. Nothing is ever unmapped in a
 * recording: the newest mapping that covers the address wins. Read-only once built.
 */
#pragma once

#include "util/base/arena.h"
#include "util/machine/mapping.h"

struct address_space {
	const struct mapping *mappings; /* oldest first */
	size_t count;

	/*
	 * A segment tree, for all but the smallest spaces. Leaf i lies between bounds i and i + 1;
	 * node n lists, oldest first, covers[list_starts[n]] to covers[list_starts[n + 1] - 1].
	 */
	const uint64_t *bounds;
	size_t leaves;
	const uint32_t *list_starts, *covers;
};

/* @mappings and @arena must outlive the space. */
void address_space_init(struct address_space *space, const struct mapping *mappings, size_t count,
			struct arena *arena);

/* Sets extent->mapping, or NULL, and narrows the extent to where that answer holds. */
void address_space_find(const struct address_space *space, uint64_t addr, uint64_t time_ns,
			struct mapping_extent *extent);
