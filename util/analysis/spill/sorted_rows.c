// SPDX-License-Identifier: GPL-2.0-only
/*
 * The runs are merged by a tree of losers. Of n runs, run r is the leaf n + r, and node i holds the
 * loser of the match between the winners below 2i and 2i + 1; node 0 holds the overall winner. When
 * that is taken, its successor replays only the matches on the way up from its leaf.
 */
#include "util/analysis/spill/sorted_rows.h"

#include <assert.h>
#include <string.h>

#include "util/analysis/spill/word_sort.h"

enum {
	READ_ROWS = 256, /* of one run at a time */
	PREFETCH_WORDS = 16,
};

struct sorted_run {
	uint64_t offset;
	size_t count, read;
	uint64_t *buffer;
	const uint64_t *end;
};

struct contestant {
	const uint64_t *record; /* the run's next */
	size_t run;
};

void sorted_rows_init(struct sorted_rows *rows, struct spill *spill, size_t words,
		      size_t window_rows)
{
	*rows = (struct sorted_rows){ .spill = spill, .words = words, .window_rows = window_rows };
	rows->greatest = memset(xcalloc(words, 8), 0xff, 8 * words);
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
	rows->count += count;
	pthread_mutex_unlock(&rows->spill->lock);
	return true;
}

static bool refill(const struct sorted_rows *rows, struct contestant *next, struct error *err)
{
	struct sorted_run *run = &rows->runs.items[next->run];
	size_t count = MIN(run->count - run->read, READ_ROWS), row_size = 8 * rows->words;
	uint64_t offset = run->offset + run->read * row_size;

	run->read += count;
	next->record = count ? run->buffer : rows->greatest;
	run->end = next->record + MAX(count, 1) * rows->words;
	return spill_read(rows->spill, offset, run->buffer, count * row_size, err);
}

/* Plays @rising up from its leaf. While the tree is being built, it stops at the first free node.
 */
static inline void play(struct sorted_rows *rows, struct contestant rising)
{
	struct contestant *nodes = rows->tournament;
	size_t at = (rows->runs.count + rising.run) / 2, words = rows->words;

	for (; at && nodes[at].record; at /= 2) {
		struct contestant pair[2] = { rising, nodes[at] };
		bool loses = word_precedes(pair[1].record, pair[0].record, words);

		rising = pair[loses];
		nodes[at] = pair[!loses];
	}
	nodes[at] = rising;
}

static bool restart(struct sorted_rows *rows, struct error *err)
{
	rows->merged = rows->window_start = rows->window_end = rows->next_window.size = 0;
	free(rows->tournament);
	rows->tournament = xcalloc(rows->runs.count, sizeof(*rows->tournament));
	for (size_t run = 0; run < rows->runs.count; run++) {
		struct contestant first = { .run = run };

		rows->runs.items[run].read = 0;
		if (!refill(rows, &first, err))
			return false;
		play(rows, first);
	}
	return true;
}

static bool take_least(struct sorted_rows *rows, uint64_t *record, struct error *err)
{
	struct contestant least = rows->tournament[0];

	word_copy(record, least.record, rows->words);
	least.record += rows->words;
	if (UNLIKELY(least.record == rows->runs.items[least.run].end) && !refill(rows, &least, err))
		return false;
	/* The runs' buffers together are larger than the nearest caches. */
	if (rows->runs.items[least.run].end - least.record > PREFETCH_WORDS)
		__builtin_prefetch(least.record + PREFETCH_WORDS);
	play(rows, least);
	return true;
}

static bool merge_next_window(void *context, const struct buffer *nothing UNUSED, struct error *err)
{
	struct sorted_rows *rows = context;
	size_t count = MIN(rows->count - rows->merged, rows->window_rows);
	uint64_t *records = (uint64_t *)buffer_extend(&rows->next_window, 8 * rows->words * count);

	for (size_t i = 0; i < count; i++)
		if (!take_least(rows, records + i * rows->words, err))
			return false;
	rows->merged += count;
	return true;
}

static void take_next_window(struct sorted_rows *rows)
{
	struct buffer spent = rows->window;

	rows->window = rows->next_window;
	rows->next_window = spent;
	rows->next_window.size = 0;
	rows->window_start = rows->window_end;
	rows->window_end = rows->merged;
}

bool sorted_rows_move_window(struct sorted_rows *rows, size_t row, struct error *err)
{
	struct buffer nothing = { 0 };

	assert(row < rows->count);
	if (!relay_wait(&rows->merger, err) ||
	    ((row < rows->window_start || !rows->window_end) && !restart(rows, err)))
		return false;
	while (row >= rows->window_end) {
		if (!rows->next_window.size && !merge_next_window(rows, NULL, err))
			return false;
		take_next_window(rows);
	}
	/* Most readers stop within the first window. */
	if (!rows->window_start || rows->merged == rows->count)
		return true;
	if (!rows->merger.consume) {
		rows->merger = (struct relay){ merge_next_window, rows };
		relay_start(&rows->merger);
	}
	return relay_give(&rows->merger, &nothing, err);
}

void sorted_rows_fini(struct sorted_rows *rows)
{
	relay_fini(&rows->merger);
	ARRAY_FOR_EACH(run, &rows->runs)
		free(run->buffer);
	ARRAY_FREE(&rows->runs);
	free(rows->tournament);
	free(rows->greatest);
	buffer_fini(&rows->window);
	buffer_fini(&rows->next_window);
}
