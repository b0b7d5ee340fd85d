// SPDX-License-Identifier: GPL-2.0-only
/* Orders records that are arrays of words: by their first word, then their second, and so on. */
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline int word_compare(const uint64_t *a, const uint64_t *b, size_t words)
{
	for (size_t i = 0; i < words; i++)
		if (a[i] != b[i])
			return a[i] < b[i] ? -1 : 1;
	return 0;
}

void word_sort(uint64_t *records, size_t count, size_t words);
