// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/tally.h"

#include <pthread.h>

#include "util/analysis/contention/access_scan.h"
#include "util/base/scoped.h"

/* A worker's own table stays in its cache; when full it moves to the shards, which all share. */
enum {
	PRIVATE_ROWS = 4096
};

struct tally_scan {
	struct tally *tally;
	uint32_t line_size;
	struct tally_candidates candidates;
	pthread_mutex_t locks[TALLY_SHARDS];
};

struct tally_state {
	struct kind_cache kinds;
	struct hash_table rows;
};

static inline void merge_row(struct tally_row *sum, const struct tally_row *more)
{
	bool earlier = !sum->count || more->first_ns < sum->first_ns ||
		       (more->first_ns == sum->first_ns &&
			(more->addr != sum->addr ? more->addr < sum->addr : more->pid < sum->pid));

	if (earlier) {
		sum->first_ns = more->first_ns;
		sum->addr = more->addr;
		sum->pid = more->pid;
	}
	sum->last_ns = MAX(sum->last_ns, more->last_ns);
	sum->count += more->count;
	sum->latency += more->latency;
	sum->cycles += more->cycles;
}

static size_t shard_of(const struct tally_scan *scan, const struct tally_row *row)
{
	struct line_key line = line_key_round(row->key.byte, scan->line_size);

	return hash_top_bits(hash_words(&line, sizeof(line)), TALLY_SHARDS);
}

/* Rows are chained by shard first, so that each lock is taken once. */
static void flush(struct tally_scan *scan, struct hash_table *table)
{
	const struct tally_row *rows = table->entries;
	uint16_t first[TALLY_SHARDS] = { 0 }, next[PRIVATE_ROWS];

	for (size_t i = 0; i < table->count; i++) {
		size_t shard = shard_of(scan, &rows[i]);

		next[i] = first[shard];
		first[shard] = i + 1;
	}
	for (size_t shard = 0; shard < TALLY_SHARDS; shard++) {
		pthread_mutex_lock(&scan->locks[shard]);
		for (size_t link = first[shard]; link; link = next[link - 1])
			merge_row(HASH_INSERT(&scan->tally->shards[shard], struct tally_row,
					      &rows[link - 1].key),
				  &rows[link - 1]);
		pthread_mutex_unlock(&scan->locks[shard]);
	}
	hash_table_clear(table);
}

static inline bool is_candidate(const struct tally_scan *scan, const struct line_key *line)
{
	if (scan->candidates.listed)
		return line_set_find(scan->candidates.listed, line) != LINE_NOT_IN_SET;
	return !scan->candidates.filter || sharing_filter_passes(scan->candidates.filter, line);
}

static void tally_batch(void *context, void *private, const struct mem_sample *samples,
			size_t count)
{
	struct tally_scan *scan = context;
	struct tally_state *state = private;

	for (const struct mem_sample *sample = samples; sample < samples + count; sample++) {
		struct line_key byte = byte_key_of(sample),
				line = line_key_round(byte, scan->line_size);
		struct access_kind kind = kind_cache_get(&state->kinds, sample);

		if (!tally_takes(sample, kind) || !is_candidate(scan, &line))
			continue;
		struct tally_row row = {
			.key = { byte, sample->ip, sample->tid, sample->cpu,
				 sample->phys_addr & ~(uint64_t)(scan->line_size - 1), kind,
				 sample->role, sample->size },
			.count = 1,
			.latency = sample->weight,
			.cycles = sample->weight * MAX(sample->period, 1),
			.first_ns = sample->time_ns,
			.last_ns = sample->time_ns,
			.addr = sample->addr,
			.pid = sample->pid,
		};

		if (state->rows.count == PRIVATE_ROWS)
			flush(scan, &state->rows);
		merge_row(HASH_INSERT(&state->rows, struct tally_row, &row.key), &row);
	}
}

static void collect(void *context, void *private)
{
	struct tally_state *state = private;

	flush(context, &state->rows);
	hash_table_fini(&state->rows);
}

static int compare_rows(const void *left, const void *right)
{
	const struct row_key *a = left, *b = right;
	int order = line_key_compare(&a->byte, &b->byte);

	if (order)
		return order;
	if (a->ip != b->ip)
		return COMPARE(a->ip, b->ip);
	return a->tid != b->tid ? COMPARE(a->tid, b->tid) : memcmp(a, b, sizeof(*a));
}

static bool sort_shard(void *context, unsigned worker UNUSED, size_t job, struct error *err UNUSED)
{
	struct hash_table *shard = &((struct tally *)context)->shards[job];

	free(shard->slots);
	shard->slots = NULL;
	if (shard->count)
		qsort(shard->entries, shard->count, sizeof(struct tally_row), compare_rows);
	return true;
}

static void list_lines(struct tally *tally, const struct hash_table *shard, uint32_t line_size)
{
	HASH_FOR_EACH(row, shard, struct tally_row) {
		struct line_key line = line_key_round(row->key.byte, line_size);

		if (!tally->lines.count || line_key_compare(&line, &ARRAY_LAST(&tally->lines)->key))
			ARRAY_PUSH(&tally->lines, (struct tally_line){ line, row });
		ARRAY_LAST(&tally->lines)->row_count++;
	}
}

bool tally_collect(struct tally *tally, struct recording *recording, uint32_t line_size,
		   struct tally_candidates candidates, struct error *err)
{
	SCOPED(address_sieve) sieve = { 0 };
	struct tally_scan context = { tally, line_size, candidates };
	struct access_scan scan = { .stage = "Tallying",
				    .state_size = sizeof(struct tally_state),
				    .consume = tally_batch,
				    .collect = collect,
				    .context = &context };

	for (size_t shard = 0; shard < TALLY_SHARDS; shard++)
		context.locks[shard] = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	if (candidates.listed) {
		line_set_make_sieve(candidates.listed, line_size, &sieve);
		scan.sieve = &sieve;
	}
	if (!access_scan_run(recording, &scan, err) ||
	    !workers_run(&recording->workers, "Sorting", TALLY_SHARDS, sort_shard, tally, err))
		return false;
	for (size_t shard = 0; shard < TALLY_SHARDS; shard++)
		list_lines(tally, &tally->shards[shard], line_size);
	return true;
}

void tally_fini(struct tally *tally)
{
	ARRAY_FREE(&tally->lines);
	for (size_t shard = 0; shard < TALLY_SHARDS; shard++)
		hash_table_fini(&tally->shards[shard]);
}
