// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/spans.h"

enum {
	MAX_NESTED = 8
};

void spans_add(struct spans *spans, uint64_t start, uint64_t end, uint64_t value)
{
	ARRAY_PUSH(&spans->list, (struct address_span){ start, end, value });
}

static int compare_spans(const void *left, const void *right)
{
	const struct address_span *a = left, *b = right;

	return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->value, b->value);
}

void spans_sort(struct spans *spans)
{
	ARRAY_SORT(&spans->list, compare_spans);
}

size_t spans_after(const struct spans *spans, uint64_t address)
{
	size_t low = 0, high = spans->list.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (spans->list.items[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct address_span *spans_find(const struct spans *spans, uint64_t address)
{
	size_t after = spans_after(spans, address);

	for (size_t back = 1; back <= MIN(after, MAX_NESTED); back++)
		if (address < spans->list.items[after - back].end)
			return &spans->list.items[after - back];
	return NULL;
}

void spans_fini(struct spans *spans)
{
	ARRAY_FREE(&spans->list);
}
