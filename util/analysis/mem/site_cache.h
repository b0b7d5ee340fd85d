// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the sites of samples on all workers of a scan. It remembers the answer under those facts of
 * a sample that the labels need, so that names are looked up, under a lock, only for new facts.
 */
#pragma once

#include "util/analysis/mem/sites.h"
#include "util/analysis/spill/group_sums.h"

struct site_cache {
	struct mem_sites *sites;
	unsigned needs;
	struct hash_table shared;
	struct worker_sites *workers;
	unsigned worker_count;
};

/* Call fini on failure too. It may scan. */
bool site_cache_init(struct site_cache *cache, struct mem_sites *sites, struct error *err);

/* SITE_NONE for a sample that is out of scope, or only evidence. */
uint32_t site_cache_find(struct site_cache *cache, unsigned worker,
			 const struct mem_sample *sample);

/* The same for up to GROUP_BATCH samples, whose cache misses then overlap. */
void site_cache_find_batch(struct site_cache *cache, unsigned worker,
			   const struct mem_sample *samples, size_t count, uint32_t *sites);

void site_cache_fini(struct site_cache *cache);
