// SPDX-License-Identifier: GPL-2.0-only
/* Sorting by an integer key, in linear time, for the arrays that grow with a recording. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/*
 * Sorts items that each have a uint64_t key at offset @key_at. Equal keys keep their order, so for
 * several keys, sort by each in turn, the least significant first.
 */
void sort_by_key_at(void *items, size_t count, size_t item_size, size_t key_at);

#define ARRAY_SORT_BY(array, key)                                               \
	sort_by_key_at((array)->items, (array)->count, sizeof(*(array)->items), \
		       offsetof(__typeof__(*(array)->items), key))

/* For items that start with their key. */
static inline void sort_by_key(void *items, size_t count, size_t item_size)
{
	sort_by_key_at(items, count, item_size, 0);
}

/* The same, but items with equal keys are put in the order of @compare. */
void sort_by_key_then(void *items, size_t count, size_t item_size,
		      int (*compare)(const void *, const void *));

/* How many of the @count ascending @keys are at most @key. */
static inline size_t count_up_to(const uint64_t *keys, size_t count, uint64_t key)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (keys[middle] <= key)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}
