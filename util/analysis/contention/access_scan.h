// SPDX-License-Identifier: GPL-2.0-only
/* A scan that sees only memory accesses, each with its kind. */
#pragma once

#include "util/sample/access_class.h"
#include "util/sample/scan.h"

enum {
	KIND_CACHE_SLOTS = 1024
};

/* A recording has few distinct data sources, so each is classified once. Zeroed is empty. */
struct kind_cache {
	struct known_kind {
		uint64_t key;
		struct access_kind kind;
	} slots[KIND_CACHE_SLOTS];
};

static inline uint64_t kind_key_of(const struct mem_sample *sample)
{
	return sample->data_src << 2 | (sample->addr != 0) << 1 | 1;
}

static inline struct access_kind kind_cache_get(struct kind_cache *cache,
						const struct mem_sample *sample)
{
	uint64_t key = kind_key_of(sample);
	struct known_kind *slot = &cache->slots[hash_top_bits(key, KIND_CACHE_SLOTS)];

	if (UNLIKELY(slot->key != key))
		*slot = (struct known_kind){ key, access_classify(sample->data_src, sample->addr) };
	return slot->kind;
}

struct access_scan {
	const char *stage;
	/* If not NULL, samples whose address it rules out may be left out. */
	const struct address_sieve *sieve;
	/* Each worker gets this many zeroed bytes. */
	size_t state_size;
	/* Evidence that is no sample comes too: see mem_sample.role. */
	void (*consume)(void *context, void *state, const struct mem_sample *samples, size_t count);
	/*
	 * Takes over and releases one worker's state, on the calling thread. Also after a failure.
	 */
	void (*collect)(void *context, void *state);
	void *context;
};

bool access_scan_run(struct recording *recording, const struct access_scan *scan,
		     struct error *err);
