// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/findings/line_latency.h"

#include "util/analysis/latency_tally.h"
#include "util/base/scoped.h"
#include "util/base/sort.h"

struct latency_count {
	uint64_t key; /* the line's position, then the latency */
	uint64_t count;
};

static void count_sample(void *context UNUSED, void *table, size_t line,
			 const struct mem_sample *sample)
{
	if (sample->weight && (sample->data_src & PERF_MEM_OP_LOAD))
		HASH_INSERT(table, struct latency_count,
			    &(uint64_t){ (uint64_t)line << 32 | sample->weight })
			->count++;
}

static void collect(void *sum, void *private)
{
	struct hash_table *table = private;

	HASH_FOR_EACH(entry, table, struct latency_count)
		HASH_INSERT(sum, struct latency_count, &entry->key)->count += entry->count;
	hash_table_fini(table);
}

static uint32_t percentile(const struct latency_count *counts, uint64_t total, unsigned percent)
{
	for (uint64_t seen = counts->count; seen < percentile_rank(total, percent);
	     seen += counts->count)
		counts++;
	return counts->key;
}

struct latency_summary *line_latencies(struct contention *contention)
{
	struct latency_summary *summaries = xcalloc(contention->line_count, sizeof(*summaries));
	SCOPED(hash_table) table = { 0 };

	contention_scan(contention, &(struct line_scan){ "Latencies", sizeof(struct hash_table),
							 count_sample, collect, &table });
	sort_by_key(table.entries, table.count, sizeof(struct latency_count));
	HASH_FOR_EACH(entry, &table, struct latency_count)
		summaries[entry->key >> 32].samples += entry->count;
	HASH_FOR_EACH(entry, &table, struct latency_count) {
		struct latency_summary *summary = &summaries[entry->key >> 32];
		uint64_t total = summary->samples;

		if (!summary->max)
			*summary = (struct latency_summary){ total, percentile(entry, total, 50),
							     percentile(entry, total, 90),
							     percentile(entry, total, 99),
							     percentile(entry, total, 100) };
	}
	return summaries;
}
