// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/contention/tally.h"

#include <pthread.h>

#include "util/analysis/contention/access_scan.h"
#include "util/analysis/contention/sharing_filter.h"
#include "util/base/scoped.h"
#include "util/base/sort.h"

/*
 * A worker's own rows stay in its cache. When they are full they are appended to the shards, which
 * all share. A shard sums its equal rows whenever it has grown severalfold, and at the end. So a
 * worker need not find every equal row, and looks at one only: the latest with the same hash.
 */
enum {
	PRIVATE_ROWS = 4096,
	PRIVATE_SLOTS = 4 * PRIVATE_ROWS,
	MIN_UNSUMMED_BYTES = 128 << 10, /* over all shards, less than their samples' touches take */
	GROWTH_BEFORE_SUMMING = 8,
};

struct shard {
	pthread_mutex_t lock;
	struct packed_rows rows;
	size_t summed_bytes;
	ARRAY(struct tally_line) lines; /* at the end */
};

struct row_handle {
	uint64_t key;
	struct tally_row *row;
};

/* One worker's memory for summing shards. */
struct shard_sorter {
	struct tally_rows rows;
	ARRAY(struct row_handle) order;
};

struct tally_scan {
	struct tally *tally;
	uint32_t line_size;
	const struct line_set *candidates;
	uint64_t marked_part;
	enum tallied_lines which;
	struct time_slices slices;
	uint64_t timer_ns; /* 0 unless a timer took the samples */
	struct shard *shards;
	struct shard_sorter sorters[WORKERS_MAX];
};

struct tally_state {
	struct kind_cache kinds;
	struct tally_row rows[PRIVATE_ROWS];
	size_t row_count, recent_line;
	uint16_t latest[PRIVATE_SLOTS]; /* positions in @rows; stale ones do no harm */
	uint8_t shard_of_row[PRIVATE_ROWS];
	struct shard_sorter sorter;
	struct touches touches;
};

_Static_assert(TALLY_SHARDS - 1 <= UINT8_MAX, "a shard's number is a byte");

static void shard_sorter_fini(struct shard_sorter *sorter)
{
	tally_rows_fini(&sorter->rows);
	ARRAY_FREE(&sorter->order);
}

static int compare_at_one_byte(const void *left, const void *right)
{
	const struct row_key *a = &((const struct row_handle *)left)->row->key;
	const struct row_key *b = &((const struct row_handle *)right)->row->key;

	if (a->byte.space != b->byte.space)
		return COMPARE(a->byte.space, b->byte.space);
	if (a->ip != b->ip)
		return COMPARE(a->ip, b->ip);
	return a->tid != b->tid ? COMPARE(a->tid, b->tid) : memcmp(a, b, sizeof(*a));
}

/* Moves the shard's rows to @sorter, which then has them in order and each key once. */
static void take_and_sum(struct shard_sorter *sorter, struct shard *shard)
{
	size_t count = 0;

	tally_rows_unpack(&sorter->rows, shard->rows.bytes.bytes, shard->rows.bytes.size);
	shard->rows.bytes.size = sorter->order.count = 0;
	packed_rows_restart(&shard->rows);
	ARRAY_FOR_EACH(row, &sorter->rows.list)
		ARRAY_PUSH(&sorter->order, (struct row_handle){ row->key.byte.position, row });
	struct row_handle *order = sorter->order.items;

	sort_by_key_then(order, sorter->order.count, sizeof(*order), compare_at_one_byte);
	ARRAY_FOR_EACH(handle, &sorter->order) {
		struct tally_row *row = handle->row;

		if (count && row_keys_equal(&order[count - 1].row->key, &row->key))
			tally_row_add(order[count - 1].row, row);
		else
			order[count++] = (struct row_handle){ row->key.byte.space, row };
	}
	sorter->order.count = count;
	sort_by_key(order, count, sizeof(*order));
}

static void sum_if_grown(struct shard *shard, struct shard_sorter *sorter)
{
	if (shard->rows.bytes.size <
	    MAX(GROWTH_BEFORE_SUMMING * shard->summed_bytes, (size_t)MIN_UNSUMMED_BYTES))
		return;
	take_and_sum(sorter, shard);
	ARRAY_FOR_EACH(handle, &sorter->order)
		packed_rows_add(&shard->rows, handle->row);
	shard->summed_bytes = shard->rows.bytes.size;
}

/* Rows are chained by shard first, so that each lock is taken once. */
static void flush(struct tally_scan *scan, struct tally_state *state)
{
	const struct tally_row *rows = state->rows;
	uint16_t first[TALLY_SHARDS] = { 0 }, next[PRIVATE_ROWS];

	for (size_t i = state->row_count; i--;) {
		next[i] = first[state->shard_of_row[i]];
		first[state->shard_of_row[i]] = i + 1;
	}
	for (size_t i = 0; i < TALLY_SHARDS; i++) {
		struct shard *shard = &scan->shards[i];

		if (!first[i])
			continue;
		pthread_mutex_lock(&shard->lock);
		for (size_t link = first[i]; link; link = next[link - 1])
			packed_rows_add(&shard->rows, &rows[link - 1]);
		sum_if_grown(shard, &state->sorter);
		pthread_mutex_unlock(&shard->lock);
	}
	state->row_count = 0;
}

/* Candidates keep the order of their numbers, so that their rows and touches are walked together.
 */
static size_t shard_of(const struct tally_scan *scan, const struct line_key *line, size_t candidate)
{
	if (candidate == LINE_NOT_IN_SET)
		return hash_top_bits(hash_words(line, sizeof(*line)), TALLY_SHARDS);
	return (uint64_t)candidate * TALLY_SHARDS / scan->candidates->lines.count;
}

/* The products do not wait for each other, as those of hash_words() would. */
static inline size_t slot_of(const struct mem_sample *sample, struct line_key byte)
{
	uint64_t who = (uint64_t)sample->tid << 32 | (uint32_t)sample->cpu;

	return (byte.position * 0x9e3779b97f4a7c15 + sample->ip * 0xc2b2ae3d27d4eb4f +
		who * 0xd6e8feb86659fd93 + (sample->data_src + sample->role) * 0xa0761d6478bd642f) /
	       (UINT64_MAX / PRIVATE_SLOTS + 1);
}

/* @head is 0 for the line in which the access begins. */
static inline void tally_access(struct tally_scan *scan, struct tally_state *state,
				const struct mem_sample *sample, struct access_kind kind,
				struct line_key byte, uint32_t head)
{
	struct line_key line = line_key_round(byte, scan->line_size);
	size_t candidate = line_set_find_near(scan->candidates, &line, &state->recent_line);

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
	uint16_t *latest = &state->latest[slot_of(sample, byte)];

	if (*latest < state->row_count && row_keys_equal(&state->rows[*latest].key, &row.key)) {
		tally_row_add(&state->rows[*latest], &row);
	} else {
		if (state->row_count == PRIVATE_ROWS)
			flush(scan, state);
		*latest = state->row_count++;
		state->rows[*latest] = row;
		state->shard_of_row[*latest] = shard_of(scan, &line, candidate);
	}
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

	flush(scan, state);
	shard_sorter_fini(&state->sorter);
	touches_merge(&scan->tally->touches, &state->touches);
}

/* Packs each line's rows so that they can be read alone, and lists the lines. */
static bool finish_shard(void *context, unsigned worker, size_t job, struct error *err UNUSED)
{
	struct tally_scan *scan = context;
	struct shard *shard = &scan->shards[job];
	struct buffer *bytes = &shard->rows.bytes;

	take_and_sum(&scan->sorters[worker], shard);
	ARRAY_FOR_EACH(handle, &scan->sorters[worker].order) {
		struct line_key key = line_key_round(handle->row->key.byte, scan->line_size);
		size_t before = bytes->size;

		if (!shard->lines.count ||
		    line_key_compare(&key, &ARRAY_LAST(&shard->lines)->key)) {
			ARRAY_PUSH(&shard->lines, (struct tally_line){ key });
			packed_rows_restart(&shard->rows);
		}
		packed_rows_add(&shard->rows, handle->row);
		ARRAY_LAST(&shard->lines)->packed_size += bytes->size - before;
		ARRAY_LAST(&shard->lines)->has_tails |= handle->row->key.head != 0;
	}
	scan->tally->packed[job] = xreallocarray(bytes->bytes, bytes->size + PACKED_SLACK, 1);
	*bytes = (struct buffer){ 0 };
	return true;
}

static void list_lines(struct tally *tally, const struct shard *shards)
{
	for (size_t shard = 0; shard < TALLY_SHARDS; shard++) {
		uint8_t *packed = tally->packed[shard];

		ARRAY_FOR_EACH(line, &shards[shard].lines) {
			line->packed = packed;
			packed += line->packed_size;
			ARRAY_PUSH(&tally->lines, *line);
		}
	}
}

static void tally_scan_fini(struct tally_scan *scan)
{
	for (size_t shard = 0; shard < TALLY_SHARDS; shard++) {
		buffer_fini(&scan->shards[shard].rows.bytes);
		ARRAY_FREE(&scan->shards[shard].lines);
	}
	free(scan->shards);
	for (size_t worker = 0; worker < WORKERS_MAX; worker++)
		shard_sorter_fini(&scan->sorters[worker]);
}

bool tally_collect(struct tally *tally, struct recording *recording, uint32_t line_size,
		   const struct recording_totals *totals, enum tallied_lines which,
		   struct error *err)
{
	SCOPED(address_sieve) sieve = { 0 };
	SCOPED(tally_scan) context = {
		tally,
		line_size,
		&totals->candidates,
		totals->marked_part,
		which,
		time_slices_for(counts_get(&totals->counts, COUNTER_SAMPLES), totals->first_ns,
				totals->period_ns),
		source_traits[recording->source].measures_time ? MAX(totals->period_ns, 1) : 0,
		xcalloc(TALLY_SHARDS, sizeof(struct shard)),
	};
	struct access_scan scan = { .stage = "Tallying",
				    .state_size = sizeof(struct tally_state),
				    .consume = tally_batch,
				    .collect = collect,
				    .context = &context };

	for (size_t shard = 0; shard < TALLY_SHARDS; shard++)
		context.shards[shard].lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
	tally->line_size = line_size;
	if (which == TALLY_CANDIDATES) {
		line_set_make_sieve(&totals->candidates, line_size, &sieve);
		scan.sieve = &sieve;
	}
	if (!access_scan_run(recording, &scan, err) ||
	    !workers_run(&recording->workers, "Sorting", TALLY_SHARDS, finish_shard, &context, err))
		return false;
	list_lines(tally, context.shards);
	touches_group(&tally->touches, totals->candidates.lines.count, recording->workers.count);
	return true;
}

void tally_fini(struct tally *tally)
{
	touches_fini(&tally->touches);
	ARRAY_FREE(&tally->lines);
	for (size_t shard = 0; shard < TALLY_SHARDS; shard++)
		free(tally->packed[shard]);
}
