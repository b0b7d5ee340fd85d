// SPDX-License-Identifier: GPL-2.0-only
/*
 * More records than fit in memory, in word_sort() order. They are added as sorted runs and merged
 * while they are read, a window at a time. Reading in order is cheap, and so is any order within
 * one window; going back to an earlier window merges again from the start. While one window is
 * read, a thread merges the next.
 */
#pragma once

#include "util/analysis/spill/spill.h"
#include "util/base/array.h"
#include "util/base/relay.h"

struct sorted_rows {
	struct spill *spill;
	size_t words; /* of a record */
	size_t window_rows;
	size_t count;

	ARRAY(struct sorted_run) runs;
	struct contestant *tournament;
	uint64_t *greatest; /* a record of all ones, which stands for a run that has ended */
	size_t merged; /* records taken from the runs since the start */
	struct buffer window, next_window;
	size_t window_start, window_end;
	/* While it is busy, it alone uses the runs, the tournament and the next window. */
	struct relay merger;
};

/* @spill must outlive @rows, and several may share it. @rows must not be moved. */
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
	return (const uint64_t *)rows->window.bytes + (row - rows->window_start) * rows->words;
}

void sorted_rows_fini(struct sorted_rows *rows);
