// SPDX-License-Identifier: GPL-2.0-only
/* How often each latency occurred, for exact percentiles. Zeroed is empty. One thread. */
#pragma once

#include "util/base/hash.h"
#include "util/view/mem_view.h"

enum {
	LATENCY_DENSE = 2048
};

struct latency_tally {
	uint64_t *dense; /* the counts of the latencies below LATENCY_DENSE, once there is one */
	struct hash_table sparse;
};

void latency_tally_add_rare(struct latency_tally *tally, uint32_t cycles, uint64_t count);

/* A latency of 0 means that the sample has none: summaries leave it out. */
static inline void latency_tally_add(struct latency_tally *tally, uint32_t cycles, uint64_t count)
{
	if (LIKELY(tally->dense && cycles < LATENCY_DENSE))
		tally->dense[cycles] += count;
	else
		latency_tally_add_rare(tally, cycles, count);
}

void latency_tally_merge(struct latency_tally *tally, const struct latency_tally *more);

/* The sample, counted from 1 in ascending order, that is the percentile: the nearest rank. */
static inline uint64_t percentile_rank(uint64_t samples, unsigned percent)
{
	return (samples * percent + 99) / 100;
}

/* Also adds to @histogram, unless that is NULL. */
struct latency_summary latency_tally_summarise(const struct latency_tally *tally,
					       uint64_t histogram[LATENCY_BUCKETS]);

void latency_tally_fini(struct latency_tally *tally);
