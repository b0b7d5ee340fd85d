// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/word_sort.h"

#include <stdlib.h>

static int compare(const void *a, const void *b, void *words)
{
	return word_compare(a, b, *(size_t *)words);
}

void word_sort(uint64_t *records, size_t count, size_t words)
{
	if (count > 1)
		qsort_r(records, count, 8 * words, compare, &words);
}
