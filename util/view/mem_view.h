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
	 * table.cell(). If @follows, they hold the row before. Returns a bit for each column that
	 * may have changed; the last bit stands for all further ones too.
	 */
	uint64_t (*read_row)(const struct table *table, size_t row, bool follows,
			     struct cell *cells, struct arena *arena);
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
