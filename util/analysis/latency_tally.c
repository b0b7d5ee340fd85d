// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/latency_tally.h"

#include "util/base/array.h"
#include "util/base/scoped.h"
#include "util/base/sort.h"

struct latency_count {
	uint64_t key; /* cycles */
	uint64_t samples;
};

struct latency_counts {
	ARRAY(struct latency_count) list;
	uint64_t samples;
};

void latency_tally_add_rare(struct latency_tally *tally, uint32_t cycles, uint64_t count)
{
	uint64_t key = cycles;

	if (cycles >= LATENCY_DENSE) {
		HASH_INSERT(&tally->sparse, struct latency_count, &key)->samples += count;
	} else {
		tally->dense = xcalloc(LATENCY_DENSE, sizeof(*tally->dense));
		tally->dense[cycles] = count;
	}
}

static struct latency_counts list_counts(const struct latency_tally *tally)
{
	struct latency_counts counts = { 0 };

	for (uint64_t cycles = 1; tally->dense && cycles < LATENCY_DENSE; cycles++)
		if (tally->dense[cycles])
			ARRAY_PUSH(&counts.list,
				   (struct latency_count){ cycles, tally->dense[cycles] });
	HASH_FOR_EACH(count, &tally->sparse, struct latency_count)
		ARRAY_PUSH(&counts.list, *count);
	ARRAY_FOR_EACH(count, &counts.list)
		counts.samples += count->samples;
	sort_by_key(counts.list.items, counts.list.count, sizeof(struct latency_count));
	return counts;
}

void latency_tally_merge(struct latency_tally *tally, const struct latency_tally *more)
{
	SCOPED_ARRAY struct latency_counts counts = list_counts(more);

	ARRAY_FOR_EACH(count, &counts.list)
		latency_tally_add(tally, count->key, count->samples);
}

static uint32_t percentile(const struct latency_counts *counts, unsigned percent)
{
	uint64_t rank = percentile_rank(counts->samples, percent), seen = 0;

	ARRAY_FOR_EACH(count, &counts->list) {
		seen += count->samples;
		if (seen >= rank)
			return count->key;
	}
	return 0;
}

struct latency_summary latency_tally_summarise(const struct latency_tally *tally,
					       uint64_t histogram[LATENCY_BUCKETS])
{
	SCOPED_ARRAY struct latency_counts counts = list_counts(tally);

	ARRAY_FOR_EACH(count, &counts.list)
		if (histogram)
			histogram[MIN(63 - __builtin_clzll(count->key), LATENCY_BUCKETS - 1)] +=
				count->samples;
	return (struct latency_summary){ counts.samples, percentile(&counts, 50),
					 percentile(&counts, 90), percentile(&counts, 99),
					 percentile(&counts, 100) };
}

void latency_tally_fini(struct latency_tally *tally)
{
	free(tally->dense);
	hash_table_fini(&tally->sparse);
	tally->dense = NULL;
}
