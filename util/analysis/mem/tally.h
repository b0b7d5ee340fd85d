// SPDX-License-Identifier: GPL-2.0-only
/* The first step of a memory report: one scan that sums the samples by key. */
#pragma once

#include "util/analysis/latency_tally.h"
#include "util/analysis/mem/site_cache.h"
#include "util/analysis/spill/group_sums.h"

struct mem_event_totals {
	uint64_t samples, cost;
	struct latency_tally weight, weight2, weight3; /* the last two only from SPE */
};

struct mem_tally {
	struct group_sums sums;
	struct mem_event_totals *events; /* for each of the recording's */
	size_t event_count;
};

/* Call fini on failure too. */
bool mem_tally_collect(struct mem_tally *tally, struct site_cache *sites,
		       struct group_limits limits, struct error *err);

void mem_tally_fini(struct mem_tally *tally);
