// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/spill/word_sort.h"

#include "util/base/alloc.h"
#include "util/base/scoped.h"
#include "util/base/sort.h"

enum {
	FEW_RECORDS = 24,
	PREFETCH_RECORDS = 12,
};

struct handle {
	uint64_t key; /* the word being sorted by */
	const uint64_t *record;
};

static void insertion_sort(struct handle *handles, size_t count, size_t word, size_t words)
{
	for (size_t i = 1; i < count; i++) {
		struct handle moving = handles[i];
		size_t at = i;

		for (; at && word_compare(moving.record + word, handles[at - 1].record + word,
					  words - word) < 0;
		     at--)
			handles[at] = handles[at - 1];
		handles[at] = moving;
	}
}

/* A word at a time: rows mostly tie in their first, which qsort() would compare again and again. */
static void sort_from(struct handle *handles, size_t count, size_t word, size_t words)
{
	if (count <= FEW_RECORDS) {
		insertion_sort(handles, count, word, words);
		return;
	}
	for (size_t i = 0; i < count; i++)
		handles[i].key = handles[i].record[word];
	sort_by_key(handles, count, sizeof(*handles));
	for (size_t first = 0, end = 1; end <= count && word + 1 < words; end++) {
		if (end < count && handles[end].key == handles[first].key)
			continue;
		if (end - first > 1)
			sort_from(handles + first, end - first, word + 1, words);
		first = end;
	}
}

void word_sort_into(uint64_t *restrict to, const uint64_t *restrict from, size_t count,
		    size_t words, size_t key_words)
{
	SCOPED_FREE struct handle *handles = xreallocarray(NULL, count, sizeof(*handles));

	for (size_t i = 0; i < count; i++)
		handles[i].record = from + i * words;
	sort_from(handles, count, 0, key_words);
	for (size_t i = 0; i < count; i++) {
		__builtin_prefetch(handles[MIN(i + PREFETCH_RECORDS, count - 1)].record);
		word_copy(to + i * words, handles[i].record, words);
	}
}

void word_sort(uint64_t *records, size_t count, size_t words)
{
	if (count < 2)
		return;
	SCOPED_FREE uint64_t *copy = xreallocarray(NULL, count, 8 * words);

	word_sort_into(records, memcpy(copy, records, 8 * words * count), count, words, words);
}
