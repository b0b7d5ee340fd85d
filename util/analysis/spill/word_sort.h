// SPDX-License-Identifier: GPL-2.0-only
/* Orders records that are arrays of words: by their first word, then their second, and so on. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline int word_compare(const uint64_t *a, const uint64_t *b, size_t words)
{
	for (size_t i = 0; i < words; i++)
		if (a[i] != b[i])
			return a[i] < b[i] ? -1 : 1;
	return 0;
}

/* Where the order is unpredictable: the first four words are compared without a branch. */
static inline bool word_precedes(const uint64_t *a, const uint64_t *b, size_t words)
{
	__extension__ typedef unsigned __int128 wide;

	if (words < 4 || !((a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) | (a[3] ^ b[3])))
		return word_compare(a, b, words) < 0;
	wide a_high = (wide)a[0] << 64 | a[1], b_high = (wide)b[0] << 64 | b[1];
	bool by_low = ((wide)a[2] << 64 | a[3]) < ((wide)b[2] << 64 | b[3]);

	return (a_high < b_high) | (!(b_high < a_high) & by_low);
}

/* A record is too short to repay a call of memcpy(). */
static inline void word_copy(uint64_t *to, const uint64_t *from, size_t words)
{
	for (size_t i = 0; i < words; i++)
		to[i] = from[i];
}

void word_sort(uint64_t *records, size_t count, size_t words);
