// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/tally.h"

#include <pthread.h>

#include "util/analysis/contention/access_scan.h"
#include "util/analysis/contention/sharing_filter.h"
#include "util/base/scoped.h"

/* A worker's own table stays in its cache; when full it moves to the shards, which all share. */
enum {
	PRIVATE_ROWS = 4096
};

struct tally_scan {
	struct tally *tally;
	uint32_t line_size;
	const struct line_set *candidates;
	uint64_t marked_part;
	enum tallied_lines which;
	struct time_slices slices;
	uint64_t timer_ns; /* 0 unless a timer took the samples */
	pthread_mutex_t locks[TALLY_SHARDS];
};

struct tally_state {
	struct kind_cache kinds;
	struct hash_table rows;
	struct touches touches;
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
	sum->is_marked |= more->is_marked;
	sum->count += more->count;
	sum->latency += more->latency;
	sum->cost += more->cost;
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

/* @head is 0 for the line in which the access begins. */
static inline void tally_access(struct tally_scan *scan, struct tally_state *state,
				const struct mem_sample *sample, struct access_kind kind,
				struct line_key byte, uint32_t head)
{
	struct line_key line = line_key_round(byte, scan->line_size);
	size_t candidate = line_set_find(scan->candidates, &line);

	if (candidate == LINE_NOT_IN_SET && scan->which == TALLY_CANDIDATES)
		return;
	struct tally_row row = {
		.key = row_key_of(sample, kind, byte, head, scan->line_size),
		.count = 1,
		.latency = sample->weight,
		.cost = (scan->timer_ns ? 1 : sample->weight) * MAX(sample->period, 1),
		.first_ns = sample->time_ns,
		.last_ns = sample->time_ns,
		.addr = sample->addr + head,
		.pid = sample->pid,
		.is_marked = sharing_filter_takes(scan->marked_part, sample),
	};

	if (state->rows.count == PRIVATE_ROWS)
		flush(scan, &state->rows);
	merge_row(HASH_INSERT(&state->rows, struct tally_row, &row.key), &row);
	if (candidate != LINE_NOT_IN_SET && !row.key.wrong_path &&
	    time_slices_keep(&scan->slices, sample->time_ns))
		ARRAY_PUSH(&state->touches.all,
			   touch_of(sample, candidate, (int)(byte.position - line.position - head),
				    kind, scan->timer_ns));
}

static void tally_batch(void *context, void *private, const struct mem_sample *samples,
			size_t count)
{
	struct tally_scan *scan = context;
	struct tally_state *state = private;

	for (const struct mem_sample *sample = samples; sample < samples + count; sample++) {
		struct access_kind kind = kind_cache_get(&state->kinds, sample);
		struct line_key byte = byte_key_of(sample);
		uint32_t head = scan->line_size - (byte.position & (scan->line_size - 1));

		if (!tally_takes(sample, kind))
			continue;
		tally_access(scan, state, sample, kind, byte, 0);
		if (UNLIKELY(sample_may_straddle(sample, scan->line_size)))
			tally_access(scan, state, sample, kind,
				     (struct line_key){ byte.space, byte.position + head }, head);
	}
}

static void collect(void *context, void *private)
{
	struct tally_scan *scan = context;
	struct tally_state *state = private;

	flush(scan, &state->rows);
	hash_table_fini(&state->rows);
	touches_merge(&scan->tally->touches, &state->touches);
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
		   const struct recording_totals *totals, enum tallied_lines which,
		   struct error *err)
{
	SCOPED(address_sieve) sieve = { 0 };
	struct tally_scan context = { tally,
				      line_size,
				      &totals->candidates,
				      totals->marked_part,
				      which,
				      time_slices_for(counts_get(&totals->counts, COUNTER_SAMPLES),
						      totals->first_ns, totals->period_ns),
				      source_traits[recording->source].measures_time ?
					      MAX(totals->period_ns, 1) :
					      0 };
	struct access_scan scan = { .stage = "Tallying",
				    .state_size = sizeof(struct tally_state),
				    .consume = tally_batch,
				    .collect = collect,
				    .context = &context };

	for (size_t shard = 0; shard < TALLY_SHARDS; shard++)
		context.locks[shard] = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	tally->line_size = line_size;
	if (which == TALLY_CANDIDATES) {
		line_set_make_sieve(&totals->candidates, line_size, &sieve);
		scan.sieve = &sieve;
	}
	if (!access_scan_run(recording, &scan, err) ||
	    !workers_run(&recording->workers, "Sorting", TALLY_SHARDS, sort_shard, tally, err))
		return false;
	for (size_t shard = 0; shard < TALLY_SHARDS; shard++)
		list_lines(tally, &tally->shards[shard], line_size);
	touches_group(&tally->touches, totals->candidates.lines.count);
	return true;
}

void tally_line_add_users(const struct tally_line *line, struct id_set *tids, struct id_set *cpus)
{
	for (const struct tally_row *row = line->rows; row < line->rows + line->row_count; row++) {
		if (row->key.wrong_path)
			continue;
		id_set_add(tids, row->key.tid);
		id_set_add(cpus, row->key.cpu);
	}
}

void tally_fini(struct tally *tally)
{
	touches_fini(&tally->touches);
	ARRAY_FREE(&tally->lines);
	for (size_t shard = 0; shard < TALLY_SHARDS; shard++)
		hash_table_fini(&tally->shards[shard]);
}
