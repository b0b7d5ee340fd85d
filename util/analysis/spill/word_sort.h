// SPDX-License-Identifier: GPL-2.0-only
/* Orders records that are arrays of words: by their first word, then their second, and so on. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline int word_compare(const uint64_t *a, const uint64_t *b, size_t words)
{
	for (size_t i = 0; i < words; i++)
		if (a[i] != b[i])
			return a[i] < b[i] ? -1 : 1;
	return 0;
}

/* A record is too short to repay a call. The usual sizes take two moves, which may overlap. */
static inline void word_copy(uint64_t *to, const uint64_t *from, size_t words)
{
	if (words >= 4 && words <= 8) {
		memcpy(to, from, 4 * sizeof(*to));
		memcpy(to + words - 4, from + words - 4, 4 * sizeof(*to));
		return;
	}
	for (size_t i = 0; i < words; i++)
		to[i] = from[i];
}

void word_sort(uint64_t *records, size_t count, size_t words);

/* Copies records in the order of their first @key_words. Those that tie keep their order. */
void word_sort_into(uint64_t *restrict to, const uint64_t *restrict from, size_t count,
		    size_t words, size_t key_words);
