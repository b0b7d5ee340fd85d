// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/sort.h"

#include "util/base/alloc.h"
#include "util/base/cursor.h"
#include "util/base/scoped.h"

enum {
	/* A wider digit saves passes, but has more counters to clear and add up. */
	NARROW_DIGIT_BITS = 8,
	WIDE_DIGIT_BITS = 11,
	MANY_ITEMS = 4096,
	/* For these, counting the digits would cost more than moving the items. */
	FEW_ITEMS = 32,
	MAX_SMALL_ITEM = 32,
};

struct digit {
	unsigned shift;
	uint64_t mask;
};

__attribute__((always_inline)) static inline void move_by_digit(uint8_t *to, const uint8_t *from,
								size_t count, size_t size,
								size_t key_at, struct digit digit)
{
	size_t starts[1 << WIDE_DIGIT_BITS];

	memset(starts, 0, (digit.mask + 1) * sizeof(*starts));
	for (size_t i = 0; i < count; i++)
		starts[load_u64(from + i * size + key_at) >> digit.shift & digit.mask]++;
	for (size_t value = 0, before = 0; value <= digit.mask; value++) {
		before += starts[value];
		starts[value] = before - starts[value];
	}
	for (size_t i = 0; i < count; i++, from += size)
		memcpy(to + starts[load_u64(from + key_at) >> digit.shift & digit.mask]++ * size,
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
	unsigned digit_bits = count < MANY_ITEMS ? NARROW_DIGIT_BITS : WIDE_DIGIT_BITS;
	uint8_t *from = items;

	while (bits) {
		struct digit digit = { __builtin_ctzll(bits), (UINT64_C(1) << digit_bits) - 1 };
		uint8_t *to = from == spare ? items : spare;

		bits &= ~(digit.mask << digit.shift);
		/* With the usual sizes as constants, a copy is no call. */
		if (item_size == 2 * sizeof(uint64_t))
			move_by_digit(to, from, count, 2 * sizeof(uint64_t), key_at, digit);
		else if (item_size == 3 * sizeof(uint64_t))
			move_by_digit(to, from, count, 3 * sizeof(uint64_t), key_at, digit);
		else if (item_size == 4 * sizeof(uint64_t))
			move_by_digit(to, from, count, 4 * sizeof(uint64_t), key_at, digit);
		else
			move_by_digit(to, from, count, item_size, key_at, digit);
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
