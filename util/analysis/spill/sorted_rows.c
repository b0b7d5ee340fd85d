// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/spill/sorted_rows.h"

#include <assert.h>
#include <string.h>

#include "util/analysis/spill/word_sort.h"

enum {
	READ_ROWS = 256 /* of one run at a time */
};

struct sorted_run {
	uint64_t offset;
	size_t count, read;
	uint64_t *buffer;
	const uint64_t *next, *end;
};

void sorted_rows_init(struct sorted_rows *rows, struct spill *spill, size_t words,
		      size_t window_rows)
{
	*rows = (struct sorted_rows){ .spill = spill, .words = words, .window_rows = window_rows };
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

static bool refill(const struct sorted_rows *rows, struct sorted_run *run, struct error *err)
{
	size_t count = MIN(run->count - run->read, READ_ROWS), row_size = 8 * rows->words;
	uint64_t offset = run->offset + run->read * row_size;

	run->read += count;
	run->next = run->buffer;
	run->end = run->buffer + count * rows->words;
	return spill_read(rows->spill, offset, run->buffer, count * row_size, err);
}

static bool precedes(const struct sorted_rows *rows, const struct sorted_run *a,
		     const struct sorted_run *b)
{
	return word_compare(a->next, b->next, rows->words) < 0;
}

static void sift_down(struct sorted_rows *rows, size_t at)
{
	struct sorted_run **heap = rows->heap.items, *run = heap[at];

	for (size_t child; (child = 2 * at + 1) < rows->heap.count; at = child) {
		child += child + 1 < rows->heap.count &&
			 precedes(rows, heap[child + 1], heap[child]);
		if (!precedes(rows, heap[child], run))
			break;
		heap[at] = heap[child];
	}
	heap[at] = run;
}

static bool restart(struct sorted_rows *rows, struct error *err)
{
	rows->heap.count = rows->merged = rows->window_start = rows->window_end = 0;
	rows->next_window.size = 0;
	ARRAY_FOR_EACH(run, &rows->runs) {
		run->read = 0;
		if (!refill(rows, run, err))
			return false;
		ARRAY_PUSH(&rows->heap, run);
	}
	for (size_t at = rows->heap.count; at--;)
		sift_down(rows, at);
	return true;
}

static bool take_least(struct sorted_rows *rows, uint64_t *record, struct error *err)
{
	struct sorted_run *run = rows->heap.items[0];

	memcpy(record, run->next, 8 * rows->words);
	run->next += rows->words;
	if (run->next == run->end && run->read == run->count)
		rows->heap.items[0] = rows->heap.items[--rows->heap.count];
	else if (run->next == run->end && !refill(rows, run, err))
		return false;
	sift_down(rows, 0);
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
	ARRAY_FREE(&rows->heap);
	buffer_fini(&rows->window);
	buffer_fini(&rows->next_window);
}
