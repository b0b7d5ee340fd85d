// SPDX-License-Identifier: GPL-2.0-only
/*
 * The runs are merged by a tree of losers. Of n runs, run r is the leaf n + r, and node i holds the
 * loser of the match between the winners below 2i and 2i + 1; node 0 holds the overall winner. When
 * that is taken, its successor replays only the matches on the way up from its leaf.
 *
 * Records share long prefixes, so a node holds an offset-value code and not the record: where that
 * first differs from the record that beat it, in half words, and its value there.
 *
 *	7 2 5	the winner
 *	7 2 9	"9 at 2", which precedes
 *	7 3 0	"3 at 1"
 *
 * All losers on the winner's way are coded against it, as its successor is. Where two codes differ,
 * they decide the match and the loser's stays right; only equal ones need the records.
 */
#include "util/analysis/spill/sorted_rows.h"

#include <assert.h>
#include <stdatomic.h>

#include "util/analysis/spill/word_sort.h"
#include "util/base/scoped.h"

enum {
	READ_ROWS = 256, /* of one run at a time */
	PIECE_ROWS = 4096,
	PREFETCH_WORDS = 16,
	/* A contestant has, from the top: the halves left at its offset, the value, the run. */
	RUN_BITS = 16,
	OFFSET_SHIFT = RUN_BITS + 32,
};

struct sorted_run {
	uint64_t offset;
	size_t count, read;
	uint64_t *buffer;
	const uint64_t *next, *end; /* in the buffer */
};

/* Of a run that has ended. */
static const uint64_t last_contestant = UINT64_MAX;

void sorted_rows_init(struct sorted_rows *rows, struct spill *spill, size_t words,
		      size_t window_rows)
{
	*rows = (struct sorted_rows){ .spill = spill, .words = words, .window_rows = window_rows };
	assert(2 * words < last_contestant >> OFFSET_SHIFT);
}

bool sorted_rows_add(struct sorted_rows *rows, const uint64_t *records, size_t count,
		     struct error *err)
{
	struct sorted_run run = { .count = count };

	if (!count)
		return true;
	if (!spill_write(rows->spill, records, 8 * rows->words * count, &run.offset, err))
		return false;
	run.buffer = xcalloc(MIN(count, READ_ROWS), 8 * rows->words);
	pthread_mutex_lock(&rows->spill->lock);
	ARRAY_PUSH(&rows->runs, run);
	assert(rows->runs.count < 1 << RUN_BITS);
	rows->count += count;
	pthread_mutex_unlock(&rows->spill->lock);
	return true;
}

static bool refill(const struct sorted_rows *rows, struct sorted_run *run, struct error *err)
{
	size_t count = MIN(run->count - run->read, READ_ROWS), row_size = 8 * rows->words;
	uint64_t offset = run->offset + run->read * row_size;

	run->read += count;
	run->next = run->buffer;
	run->end = run->next + count * rows->words;
	return spill_read(rows->spill, offset, run->buffer, count * row_size, err);
}

static size_t run_of(uint64_t contestant)
{
	return contestant % (1 << RUN_BITS);
}

static size_t first_difference(const uint64_t *a, const uint64_t *b, size_t word, size_t words)
{
	while (word < words && a[word] == b[word])
		word++;
	return word;
}

/* For a record whose @word is @own, where the record before it has @other. */
static uint64_t code_of(uint64_t own, uint64_t other, size_t word, size_t words)
{
	bool in_top = (own ^ other) >> 32;

	return (uint64_t)(2 * (words - word) - !in_top) << OFFSET_SHIFT |
	       (uint64_t)(uint32_t)(own >> 32 * in_top) << RUN_BITS;
}

/* For equal codes. Leaves the loser at @node, coded against the winner, which it returns. */
static uint64_t break_tie(const struct sorted_rows *rows, uint64_t rising, uint64_t *node)
{
	const uint64_t *a = rows->runs.items[run_of(rising)].next;
	const uint64_t *b = rows->runs.items[run_of(*node)].next;
	size_t words = rows->words, word = words - ((rising >> OFFSET_SHIFT) + 1) / 2;

	word = first_difference(a, b, word, words);
	if (word == words) {
		*node = run_of(*node);
		return rising;
	}
	uint64_t winner = a[word] < b[word] ? rising : *node;

	*node = code_of(MAX(a[word], b[word]), MIN(a[word], b[word]), word, words) |
		run_of(rising ^ *node ^ winner);
	return winner;
}

static inline uint64_t play_match(const struct sorted_rows *rows, uint64_t rising, uint64_t *node)
{
	uint64_t resting = *node;

	if (!((rising ^ resting) >> RUN_BITS) && rising != last_contestant)
		return break_tie(rows, rising, node);
	*node = MAX(rising, resting);
	return MIN(rising, resting);
}

/* Returns the winner below @node. The first records are coded against one that precedes all. */
static uint64_t play_subtree(struct sorted_rows *rows, size_t node)
{
	if (node >= rows->runs.count) {
		size_t run = node - rows->runs.count;
		uint64_t first = *rows->runs.items[run].next;

		return code_of(first, ~first, 0, rows->words) | run;
	}
	rows->tournament[node] = play_subtree(rows, 2 * node);
	return play_match(rows, play_subtree(rows, 2 * node + 1), &rows->tournament[node]);
}

static bool restart(struct sorted_rows *rows, struct error *err)
{
	rows->window_start = rows->window_end = 0;
	ARRAY_FOR_EACH(run, &rows->runs) {
		run->read = 0;
		if (!refill(rows, run, err))
			return false;
	}
	free(rows->tournament);
	rows->tournament = xcalloc(rows->runs.count, sizeof(*rows->tournament));
	rows->tournament[0] = play_subtree(rows, 1);
	return true;
}

static inline bool take_least(struct sorted_rows *rows, uint64_t *record, struct error *err)
{
	uint64_t *nodes = rows->tournament, rising = last_contestant;
	size_t words = rows->words, number = run_of(nodes[0]);
	size_t leaf = rows->runs.count + number;
	struct sorted_run *run = &rows->runs.items[number];

	word_copy(record, run->next, words);
	run->next += words;
	if (UNLIKELY(run->next == run->end) && !refill(rows, run, err))
		return false;
	/* The runs' buffers together are larger than the nearest caches. */
	if (run->end - run->next > PREFETCH_WORDS)
		__builtin_prefetch(run->next + PREFETCH_WORDS);
	if (run->next != run->end) {
		size_t word = first_difference(run->next, record, 0, words);

		rising = number |
			 (word < words ? code_of(run->next[word], record[word], word, words) : 0);
	}
	for (size_t at = leaf / 2; at; at /= 2)
		rising = play_match(rows, rising, &nodes[at]);
	nodes[0] = rising;
	return true;
}

static bool merge(struct sorted_rows *rows, uint64_t *records, size_t count, struct error *err)
{
	for (size_t i = 0; i < count; i++)
		if (!take_least(rows, records + i * rows->words, err))
			return false;
	return true;
}

bool sorted_rows_move_window(struct sorted_rows *rows, size_t row, struct error *err)
{
	assert(row < rows->count);
	if ((row < rows->window_start || !rows->window_end) && !restart(rows, err))
		return false;
	ARRAY_RESERVE(&rows->window, MIN(rows->count, rows->window_rows) * rows->words);
	/* A piece at a time, since most readers stop early. */
	while (row >= rows->window_end) {
		size_t filled = rows->window_end % rows->window_rows;
		size_t left = MIN(rows->count - rows->window_end, rows->window_rows - filled);
		size_t count = MIN(left, PIECE_ROWS);

		rows->window_start = rows->window_end - filled;
		if (!merge(rows, rows->window.items + filled * rows->words, count, err))
			return false;
		rows->window_end += count;
	}
	return true;
}

struct streaming {
	struct sorted_rows *rows;
	const struct piece_taker *taker;
	size_t count;
	pthread_mutex_t merging, finishing;
	pthread_cond_t turn_changed;
	size_t merged, finished; /* records */
	atomic_bool stopped;
};

static void finish_in_turn(struct streaming *stream, unsigned worker, size_t first, size_t count)
{
	pthread_mutex_lock(&stream->finishing);
	while (stream->finished != first)
		pthread_cond_wait(&stream->turn_changed, &stream->finishing);
	if (!stream->stopped && !stream->taker->finish(stream->taker->context, worker))
		stream->stopped = true;
	stream->finished += count;
	pthread_cond_broadcast(&stream->turn_changed);
	pthread_mutex_unlock(&stream->finishing);
}

/* Whoever merges a piece also takes it, so that it never leaves that CPU's cache. */
static bool stream_pieces(void *context, unsigned worker, size_t job UNUSED, struct error *err)
{
	struct streaming *stream = context;
	SCOPED_FREE uint64_t *records = xreallocarray(NULL, PIECE_ROWS, 8 * stream->rows->words);

	while (!stream->stopped) {
		pthread_mutex_lock(&stream->merging);
		size_t first = stream->merged, count = MIN(stream->count - first, PIECE_ROWS);
		bool merged = merge(stream->rows, records, count, err);

		stream->merged = merged ? first + count : stream->count;
		pthread_mutex_unlock(&stream->merging);
		if (!merged || !count)
			return merged;
		stream->taker->take(stream->taker->context, worker, records, count);
		finish_in_turn(stream, worker, first, count);
	}
	return true;
}

bool sorted_rows_stream(struct sorted_rows *rows, size_t count, const struct workers *workers,
			const struct piece_taker *taker, struct error *err)
{
	struct streaming stream = { rows,
				    taker,
				    count,
				    PTHREAD_MUTEX_INITIALIZER,
				    PTHREAD_MUTEX_INITIALIZER,
				    PTHREAD_COND_INITIALIZER };

	assert(count <= rows->count);
	return !count || (restart(rows, err) &&
			  workers_run(workers, NULL, MIN(workers->count, count / PIECE_ROWS + 1),
				      stream_pieces, &stream, err));
}

void sorted_rows_fini(struct sorted_rows *rows)
{
	ARRAY_FOR_EACH(run, &rows->runs)
		free(run->buffer);
	ARRAY_FREE(&rows->runs);
	free(rows->tournament);
	ARRAY_FREE(&rows->window);
}
