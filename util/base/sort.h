// SPDX-License-Identifier: GPL-2.0-only
/* Sorting by an integer key, in linear time, for the arrays that grow with a recording. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Sorts items that each start with a uint64_t key. Equal keys keep their order. */
void sort_by_key(void *items, size_t count, size_t item_size);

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
