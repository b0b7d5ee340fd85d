// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/byte_uses.h"

enum {
	MAX_USES = 1024, /* the heaviest; judging is quadratic */
};

static int compare_places(const void *left, const void *right)
{
	const struct byte_use *a = left, *b = right;

	if (a->tid != b->tid)
		return COMPARE(a->tid, b->tid);
	return a->offset != b->offset ? COMPARE(a->offset, b->offset) : COMPARE(a->size, b->size);
}

static int compare_weights(const void *left, const void *right)
{
	const struct byte_use *a = left, *b = right;

	return a->weight != b->weight ? COMPARE(b->weight, a->weight) : compare_places(a, b);
}

static void merge_uses(struct byte_uses *uses)
{
	size_t kept = 0;

	ARRAY_SORT(&uses->list, compare_places);
	ARRAY_FOR_EACH(use, &uses->list) {
		struct byte_use *sum = kept ? &uses->list.items[kept - 1] : NULL;

		if (!sum || compare_places(sum, use)) {
			uses->list.items[kept++] = *use;
			continue;
		}
		sum->weight += use->weight;
		sum->writes |= use->writes;
		sum->from_ns = MIN(sum->from_ns, use->from_ns);
		sum->until_ns = MAX(sum->until_ns, use->until_ns);
	}
	uses->list.count = kept;
	if (kept <= MAX_USES)
		return;
	ARRAY_SORT(&uses->list, compare_weights);
	uses->list.count = MAX_USES;
	ARRAY_SORT(&uses->list, compare_places);
}

/*
 * One or two samples say little of when a use began and ended. More are taken at their word, or a
 * thread would seem to meet the one that it took over from.
 */
static void widen_in_time(struct byte_use *use, uint64_t first_ns, uint64_t last_ns)
{
	uint64_t margin = use->weight == 1 ? UINT64_MAX :
			  use->weight == 2 ? use->until_ns - use->from_ns :
					     0;

	use->from_ns -= MIN(margin, use->from_ns - first_ns);
	use->until_ns += MIN(margin, last_ns - use->until_ns);
}

static void number_and_widen(struct byte_uses *uses)
{
	uint64_t first_ns = UINT64_MAX, last_ns = 0;

	ARRAY_FOR_EACH(use, &uses->list) {
		first_ns = MIN(first_ns, use->from_ns);
		last_ns = MAX(last_ns, use->until_ns);
	}
	for (size_t i = 0; i < uses->list.count; i++) {
		struct byte_use *use = &uses->list.items[i];

		use->thread = i ? use[-1].thread + (use[-1].tid != use->tid) : 0;
		widen_in_time(use, first_ns, last_ns);
	}
}

void byte_uses_gather(struct byte_uses *uses, const struct tally_line *line,
		      const struct row_size *sizes)
{
	uses->list.count = 0;
	for (size_t i = 0; i < line->row_count; i++) {
		const struct tally_row *row = &line->rows[i];

		ARRAY_PUSH(&uses->list, (struct byte_use){ .offset = tally_row_offset(line, row),
							   .size = sizes[i].bytes,
							   .tid = row->key.tid,
							   .weight = row->count,
							   .from_ns = row->first_ns,
							   .until_ns = row->last_ns,
							   .writes = row->key.kind.writes });
	}
	merge_uses(uses);
	number_and_widen(uses);
}
