// SPDX-License-Identifier: GPL-2.0-only
/*
 * The memory report, as every renderer sees it. Texts are raw: renderers escape them. One thread.
 */
#pragma once

#include "util/base/error.h"
#include "util/view/findings.h"
#include "util/view/table.h"

enum mem_zoom {
	ZOOM_THREAD,
	ZOOM_OBJECT, /* the binary of the code */
	ZOOM_SYMBOL,
	ZOOM_LEVEL,
};

enum {
	LATENCY_BUCKETS = 17,
	/* Rows come from a temporary file, this many at a time: read a longer table in order. */
	MEM_WINDOW_ROWS = 100000,
	MEM_READERS_MAX = 4, /* more would wait for the merge of that file */
};

/* In a set of columns, the last bit stands for all further ones too. */
#define ALL_COLUMNS UINT64_MAX

static inline uint64_t column_bit(size_t position)
{
	return UINT64_C(1) << MIN(position, 63);
}

/* The first column of @set from @position on, or a position past any table's last. */
static inline size_t next_column(uint64_t set, size_t position)
{
	set >>= MIN(position, 63);
	return set ? position + __builtin_ctzll(set) : SIZE_MAX;
}

/* Gets a table in pieces, each a table of its own that the section's read_row() can read. */
struct table_sink {
	/* Several threads may be in this at once. @reader is below MEM_READERS_MAX. */
	void (*take)(void *context, unsigned reader, const struct table *piece);
	/* Follows each take(), for one piece at a time, in their order. False stops the reading. */
	bool (*finish)(void *context, unsigned reader);
	void *context;
};

/* The samples of one event. */
struct mem_section {
	struct table table; /* titled with the event's name; heaviest row first */
	uint64_t samples, total_weight; /* of what the filters and zooms leave */
	uint64_t base_samples, base_weight; /* what the overheads are shares of */
	size_t rows_left_out; /* by a limit on their number or share */
	struct latency_summary latency;
	struct latency_summary issue_latency, translation_latency; /* from SPE */
	/* Bucket n holds the latencies from 2^n; the last, all the rest. */
	uint64_t histogram[LATENCY_BUCKETS];
	/*
	 * For each column, its longest name or NULL, so that a width needs no pass over the rows.
	 */
	const char *const *longest_texts;
	/*
	 * Brings @cells up to date for a row: for millions of rows, several times as fast as
	 * table.cell(). If @follows, they hold the row before. Returns the column_bit() of each
	 * column that may have changed.
	 */
	uint64_t (*read_row)(const struct table *table, size_t row, bool follows,
			     struct cell *cells, struct arena *arena);
	/* For reading all rows on several threads; or NULL. */
	void (*read_in_pieces)(const struct table *table, const struct table_sink *sink);
};

struct mem_view {
	const char *file, *host, *source;
	const char *sort_order;
	const char *zoom_path; /* what the view is narrowed to, in words; NULL at the top */
	bool by_period; /* there are no memory samples, so a sample weighs as much as its period */
	bool by_ticks; /* a sample weighs as many ticks of a timer as it stands for */
	uint64_t lost_samples;
	const struct mem_section *sections;
	size_t section_count;
	const struct notes *notes;

	/* A row's callers, or NULL without -g. */
	const struct caller *(*callers)(const struct mem_view *view, size_t section, size_t row,
					struct arena *arena);
	/* For the browser: a new view of the samples that share @zoom with the row's heaviest part,
	 * or NULL. */
	struct mem_view *(*zoom)(const struct mem_view *view, size_t section, size_t row,
				 enum mem_zoom zoom, struct error *err);
	/* Frees a view that zoom() made. */
	void (*release)(struct mem_view *view);
	void *context;
};
