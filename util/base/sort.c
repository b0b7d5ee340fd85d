// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/sort.h"

#include "util/base/alloc.h"
#include "util/base/cursor.h"
#include "util/base/scoped.h"

enum {
	DIGIT_BITS = 8,
	DIGIT_VALUES = 1 << DIGIT_BITS,
	/* For these, counting the digits would cost more than moving the items. */
	FEW_ITEMS = 32,
	MAX_SMALL_ITEM = 32,
};

__attribute__((always_inline)) static inline void
move_by_digit(uint8_t *to, const uint8_t *from, size_t count, size_t size, size_t key_at, int shift)
{
	size_t starts[DIGIT_VALUES] = { 0 };

	for (size_t i = 0; i < count; i++)
		starts[(load_u64(from + i * size + key_at) >> shift) % DIGIT_VALUES]++;
	for (size_t digit = 0, before = 0; digit < DIGIT_VALUES; digit++) {
		before += starts[digit];
		starts[digit] = before - starts[digit];
	}
	for (size_t i = 0; i < count; i++, from += size)
		memcpy(to + starts[(load_u64(from + key_at) >> shift) % DIGIT_VALUES]++ * size,
		       from, size);
}

/* The bits in which keys differ; none if they are in order already. */
static uint64_t bits_to_sort(const uint8_t *keys, size_t count, size_t size)
{
	uint64_t differing = 0;
	bool ascending = true;

	for (size_t i = 1; i < count; i++) {
		uint64_t before = load_u64(keys + (i - 1) * size), key = load_u64(keys + i * size);

		differing |= before ^ key;
		ascending &= before <= key;
	}
	return ascending ? 0 : differing;
}

static void sort_by_insertion(uint8_t *items, size_t count, size_t size, size_t key_at)
{
	const uint8_t *keys = items + key_at;

	for (size_t i = 1; i < count; i++) {
		uint8_t moving[MAX_SMALL_ITEM];
		size_t place = i;

		while (place && load_u64(keys + (place - 1) * size) > load_u64(keys + i * size))
			place--;
		if (place == i)
			continue;
		memcpy(moving, items + i * size, size);
		memmove(items + (place + 1) * size, items + place * size, (i - place) * size);
		memcpy(items + place * size, moving, size);
	}
}

void sort_by_key_at(void *items, size_t count, size_t item_size, size_t key_at)
{
	uint64_t bits = count ? bits_to_sort((uint8_t *)items + key_at, count, item_size) : 0;

	if (!bits)
		return;
	if (count <= FEW_ITEMS && item_size <= MAX_SMALL_ITEM) {
		sort_by_insertion(items, count, item_size, key_at);
		return;
	}
	SCOPED_FREE uint8_t *spare = xreallocarray(NULL, count, item_size);
	uint8_t *from = items;

	for (int shift = 0; shift < 64; shift += DIGIT_BITS) {
		uint8_t *to = from == spare ? items : spare;

		if (!((bits >> shift) % DIGIT_VALUES))
			continue;
		/* With the usual sizes as constants, a copy is no call. */
		if (item_size == 2 * sizeof(uint64_t))
			move_by_digit(to, from, count, 2 * sizeof(uint64_t), key_at, shift);
		else if (item_size == 3 * sizeof(uint64_t))
			move_by_digit(to, from, count, 3 * sizeof(uint64_t), key_at, shift);
		else if (item_size == 4 * sizeof(uint64_t))
			move_by_digit(to, from, count, 4 * sizeof(uint64_t), key_at, shift);
		else
			move_by_digit(to, from, count, item_size, key_at, shift);
		from = to;
	}
	if (from == spare)
		memcpy(items, spare, count * item_size);
}

void sort_by_key_then(void *items, size_t count, size_t item_size,
		      int (*compare)(const void *, const void *))
{
	uint8_t *all = items;

	sort_by_key(items, count, item_size);
	for (size_t first = 0, end = 1; end <= count; end++) {
		if (end < count &&
		    load_u64(all + end * item_size) == load_u64(all + first * item_size))
			continue;
		/* Most ties are two items, and most of those are in order. */
		if (end - first > 2 ||
		    (end - first == 2 &&
		     compare(all + first * item_size, all + (first + 1) * item_size) > 0))
			qsort(all + first * item_size, end - first, item_size, compare);
		first = end;
	}
}
