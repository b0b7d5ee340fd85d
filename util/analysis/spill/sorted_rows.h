// SPDX-License-Identifier: GPL-2.0-only
/*
 * More records than fit in memory, in word_sort() order. They are added as sorted runs and merged
 * while they are read, a window at a time. Reading in order is cheap, and so is any order within
 * one window; going back to an earlier window merges again from the start.
 */
#pragma once

#include "util/analysis/spill/spill.h"
#include "util/base/array.h"
#include "util/base/workers.h"

struct sorted_rows {
	struct spill *spill;
	size_t words; /* of a record */
	size_t window_rows;
	size_t count;

	ARRAY(struct sorted_run) runs;
	uint64_t *tournament;
	ARRAY(uint64_t) window;
	size_t window_start, window_end;
};

/* @spill must outlive @rows, and several may share it. */
void sorted_rows_init(struct sorted_rows *rows, struct spill *spill, size_t words,
		      size_t window_rows);

/* Copies records that are in order. Thread-safe, until the first read. */
bool sorted_rows_add(struct sorted_rows *rows, const uint64_t *records, size_t count,
		     struct error *err);

bool sorted_rows_move_window(struct sorted_rows *rows, size_t row, struct error *err);

/* A record, which lasts until another window is read; NULL on failure. One thread. */
static inline const uint64_t *sorted_rows_at(struct sorted_rows *rows, size_t row,
					     struct error *err)
{
	if (UNLIKELY(row < rows->window_start || row >= rows->window_end) &&
	    !sorted_rows_move_window(rows, row, err))
		return NULL;
	return rows->window.items + (row - rows->window_start) * rows->words;
}

struct piece_taker {
	/* Several workers may be in this at once, each with consecutive records. */
	void (*take)(void *context, unsigned worker, const uint64_t *records, size_t count);
	/* Follows each take(), for one piece at a time, in their order. False stops the stream. */
	bool (*finish)(void *context, unsigned worker);
	void *context;
};

/* Passes on the first @count records. This counts as reading another window. */
bool sorted_rows_stream(struct sorted_rows *rows, size_t count, const struct workers *workers,
			const struct piece_taker *taker, struct error *err);

void sorted_rows_fini(struct sorted_rows *rows);
