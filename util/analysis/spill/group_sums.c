// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/spill/group_sums.h"

#include <assert.h>

#include "util/analysis/spill/word_sort.h"
#include "util/base/scoped.h"

enum {
	PARTITIONS_MAX = 1024, /* each block is read in this many pieces */
	/* After a table in which few keys came twice, so many blocks are filled without looking. */
	UNSUMMED_BLOCKS = 7,
	PREFETCH_WORDS = 16,
};

/* One table's entries in the spill, ordered by partition. */
struct group_block {
	uint64_t offset;
	uint32_t *starts; /* each partition's first entry, and the end */
};

struct group_worker {
	struct hash_table table;
	size_t located; /* keys since the last flush */
	unsigned unsummed_blocks; /* still to come; the table's slots are unused meanwhile */
	ARRAY(struct group_block) blocks;
	ARRAY(uint64_t) staging;
	char apart[64]; /* keeps the next worker's table off this one's cache line */
};

void group_sums_init(struct group_sums *sums, struct group_shape shape, struct group_limits limits,
		     unsigned worker_count, uint64_t most_entries)
{
	assert(shape.partition_words <= shape.key_words);
	*sums = (struct group_sums){
		.shape = shape,
		.table_entries = limits.table_entries,
		.partition_count = MIN(most_entries / limits.table_entries + 1, PARTITIONS_MAX),
		.workers = xcalloc(worker_count, sizeof(*sums->workers)),
		.worker_count = worker_count,
	};
	spill_init(&sums->spill, limits.memory_bytes);
}

/* From the hash's upper half, as a table uses the lower. */
static size_t partition_of(const struct group_sums *sums, const uint64_t *entry)
{
	return (hash_words(entry, 8 * sums->shape.partition_words) >> 32) * sums->partition_count >>
	       32;
}

/* A counting sort into the staging area. Returns group_block.starts. */
static uint32_t *order_by_partition(const struct group_sums *sums, struct group_worker *worker)
{
	size_t words = group_entry_words(&sums->shape), count = worker->table.count;
	const uint64_t *entries = worker->table.entries;
	uint32_t *starts = xcalloc(sums->partition_count + 1, sizeof(*starts));
	SCOPED_FREE uint16_t *partitions = xcalloc(count, sizeof(*partitions));

	ARRAY_RESERVE(&worker->staging, count * words);
	for (size_t i = 0; i < count; i++) {
		partitions[i] = partition_of(sums, entries + i * words);
		starts[partitions[i]]++;
	}
	for (size_t partition = 1; partition <= sums->partition_count; partition++)
		starts[partition] += starts[partition - 1];
	for (size_t i = 0; i < count; i++) {
		size_t place = --starts[partitions[i]] * words;

		/* The CPU's own prefetcher cannot follow this many streams. */
		__builtin_prefetch(worker->staging.items + place - MIN(place, PREFETCH_WORDS), 1);
		word_copy(worker->staging.items + place, entries + i * words, words);
	}
	return starts;
}

static bool flush(struct group_sums *sums, struct group_worker *worker, struct error *err)
{
	size_t size = 8 * group_entry_words(&sums->shape) * worker->table.count;

	if (!size)
		return true;
	ARRAY_PUSH(&worker->blocks, (struct group_block){ 0, order_by_partition(sums, worker) });
	if (worker->unsummed_blocks)
		worker->unsummed_blocks--;
	else if (worker->table.count > worker->located - worker->located / 8)
		worker->unsummed_blocks = UNSUMMED_BLOCKS;
	worker->located = 0;
	hash_table_clear(&worker->table);
	return spill_write(&sums->spill, worker->staging.items, size,
			   &ARRAY_LAST(&worker->blocks)->offset, err);
}

/*
 * The table is larger than the L1 cache, so a batch's slots and entries are prefetched together.
 * Looking keys up one by one spent 40% of a scan on cache misses.
 */
static inline __attribute__((always_inline)) void locate_sized(struct hash_table *table,
							       size_t key_words, size_t entry_size,
							       const uint64_t *keys, size_t stride,
							       size_t count, uint64_t **found)
{
	uint32_t hashes[GROUP_BATCH];

	for (size_t i = 0; i < count; i++) {
		hashes[i] = hash_words(keys + i * stride, 8 * key_words);
		hash_table_prefetch_slot(table, hashes[i]);
	}
	for (size_t i = 0; i < count; i++)
		hash_table_prefetch_entry(table, hashes[i], entry_size);
	for (size_t i = 0; i < count; i++)
		found[i] = (uint64_t *)hash_table_insert_hashed(table, hashes[i], keys + i * stride,
								8 * key_words, entry_size) +
			   key_words;
}

/* Growing moves the entries, so it must not happen within a batch. */
static void reserve_batch(struct hash_table *table, size_t entry_size)
{
	while (table->count + GROUP_BATCH > table->capacity)
		hash_table_grow(table, entry_size);
}

static void locate(struct hash_table *table, const struct group_shape *shape, const uint64_t *keys,
		   size_t stride, size_t count, uint64_t **found)
{
	size_t entry_size = 8 * group_entry_words(shape);

	reserve_batch(table, entry_size);
	/* With the usual sizes as constants, comparing and copying a key takes no call. */
	if (shape->key_words == 1)
		locate_sized(table, 1, entry_size, keys, stride, count, found);
	else if (shape->key_words == 3 && shape->sum_words == 2)
		locate_sized(table, 3, 5 * sizeof(uint64_t), keys, stride, count, found);
	else
		locate_sized(table, shape->key_words, entry_size, keys, stride, count, found);
}

static void append(struct hash_table *table, const struct group_shape *shape, const uint64_t *keys,
		   size_t stride, size_t count, uint64_t **found)
{
	size_t words = group_entry_words(shape);

	reserve_batch(table, 8 * words);
	uint64_t *entry = HASH_ENTRIES(table, uint64_t) + table->count * words;

	table->count += count;
	memset(entry, 0, 8 * words * count);
	for (size_t i = 0; i < count; i++, entry += words) {
		word_copy(entry, keys + i * stride, shape->key_words);
		found[i] = entry + shape->key_words;
	}
}

bool group_sums_locate(struct group_sums *sums, unsigned worker, const uint64_t *keys,
		       size_t stride, size_t count, uint64_t **found, struct error *err)
{
	struct group_worker *own = &sums->workers[worker];

	assert(count <= GROUP_BATCH);
	if (own->table.count + GROUP_BATCH > sums->table_entries && !flush(sums, own, err))
		return false;
	own->located += count;
	if (own->unsummed_blocks)
		append(&own->table, &sums->shape, keys, stride, count, found);
	else
		locate(&own->table, &sums->shape, keys, stride, count, found);
	return true;
}

bool group_sums_finish(struct group_sums *sums, struct error *err)
{
	for (unsigned i = 0; i < sums->worker_count; i++) {
		if (!flush(sums, &sums->workers[i], err))
			return false;
		hash_table_fini(&sums->workers[i].table);
		ARRAY_FREE(&sums->workers[i].staging);
	}
	return true;
}

static void sort_and_sum(struct group_reader *reader, const struct group_shape *shape)
{
	size_t words = group_entry_words(shape), count = reader->entries.count / words;

	if (!count)
		return;
	ARRAY_RESERVE(&reader->spare, count * words);
	word_sort_into(reader->spare.items, reader->entries.items, count, words, shape->key_words);
	const uint64_t *entry = reader->spare.items;
	uint64_t *last = reader->entries.items;

	word_copy(last, entry, words);
	while (--count) {
		entry += words;
		if (word_compare(last, entry, shape->key_words))
			word_copy(last += words, entry, words);
		else
			for (size_t word = shape->key_words; word < words; word++)
				last[word] += entry[word];
	}
	reader->entries.count = last + words - reader->entries.items;
}

bool group_sums_read(const struct group_sums *sums, size_t partition, struct group_reader *reader,
		     struct error *err)
{
	size_t words = group_entry_words(&sums->shape);
	/* A few keys may come in every block, so they are not all kept until the end. */
	size_t most_words = 2 * sums->table_entries * words;

	reader->entries.count = 0;
	for (unsigned i = 0; i < sums->worker_count; i++) {
		ARRAY_FOR_EACH(block, &sums->workers[i].blocks) {
			size_t first = block->starts[partition];
			size_t count = block->starts[partition + 1] - first;

			if (!count)
				continue;
			ARRAY_RESERVE(&reader->entries, reader->entries.count + count * words);
			uint64_t *piece = reader->entries.items + reader->entries.count;

			if (!spill_read(&sums->spill, block->offset + 8 * words * first, piece,
					8 * words * count, err))
				return false;
			reader->rekey(reader->context, piece, count);
			reader->entries.count += count * words;
			if (reader->entries.count > most_words) {
				sort_and_sum(reader, &sums->shape);
				most_words = MAX(most_words, 2 * reader->entries.count);
			}
		}
	}
	sort_and_sum(reader, &sums->shape);
	return true;
}

void group_reader_fini(struct group_reader *reader)
{
	ARRAY_FREE(&reader->entries);
	ARRAY_FREE(&reader->spare);
}

void group_sums_fini(struct group_sums *sums)
{
	for (unsigned i = 0; i < sums->worker_count; i++) {
		struct group_worker *worker = &sums->workers[i];

		ARRAY_FOR_EACH(block, &worker->blocks)
			free(block->starts);
		ARRAY_FREE(&worker->blocks);
		ARRAY_FREE(&worker->staging);
		hash_table_fini(&worker->table);
	}
	free(sums->workers);
	spill_fini(&sums->spill);
	*sums = (struct group_sums){ 0 };
}
