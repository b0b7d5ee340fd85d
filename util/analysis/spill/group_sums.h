// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sums by key, for more keys than fit in memory. An entry is an array of words: the key, then the
 * sums. Each worker adds to a small table of its own, which is emptied into partitions by hash when
 * it is full. Each partition is then summed on its own.
 *
 * For example, a worker flushes { a: 2, b: 1 } and later { a: 5, c: 4 }. If a and c hash to
 * partition 0, reading that gives { a: 7, c: 4 }, and partition 1 gives { b: 1 }. A key is always
 * in exactly one partition, so no two partitions need to be in memory together.
 */
#pragma once

#include "util/analysis/spill/spill.h"
#include "util/base/array.h"
#include "util/base/hash.h"

struct group_shape {
	size_t key_words, sum_words;
	size_t partition_words; /* keys that start with this many equal words share a partition */
};

struct group_limits {
	size_t table_entries; /* of a worker's table, and about as many in a partition */
	size_t memory_bytes; /* for all partitions; the rest goes to a temporary file */
};

struct group_sums {
	struct group_shape shape;
	size_t table_entries, partition_count;
	struct group_worker *workers;
	unsigned worker_count;
	struct spill spill;
};

/* @most_entries need only be an estimate. */
void group_sums_init(struct group_sums *sums, struct group_shape shape, struct group_limits limits,
		     unsigned worker_count, uint64_t most_entries);

static inline size_t group_entry_words(const struct group_shape *shape)
{
	return shape->key_words + shape->sum_words;
}

enum {
	GROUP_BATCH = 64
};

/*
 * Finds or adds up to GROUP_BATCH keys, which lie @stride words apart, and points @found at their
 * sums. The worker may add to those until its next call.
 */
bool group_sums_locate(struct group_sums *sums, unsigned worker, const uint64_t *keys,
		       size_t stride, size_t count, uint64_t **found, struct error *err);

/* Ends the adding. */
bool group_sums_finish(struct group_sums *sums, struct error *err);

/* One thread's. Set the first two members and zero the rest. */
struct group_reader {
	/* May change the keys of @count entries before they are sorted, one to one. */
	void (*rekey)(const void *context, uint64_t *entries, size_t count);
	const void *context;
	ARRAY(uint64_t) entries, spare; /* their counts are of words */
};

/* Gives @reader a partition's entries, each key once, in word_sort() order. Thread-safe. */
bool group_sums_read(const struct group_sums *sums, size_t partition, struct group_reader *reader,
		     struct error *err);

void group_reader_fini(struct group_reader *reader);
void group_sums_fini(struct group_sums *sums);
