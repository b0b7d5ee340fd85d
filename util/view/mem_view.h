// SPDX-License-Identifier: GPL-2.0-only
/* The memory report, as every renderer sees it. One thread. */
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
	LATENCY_BUCKETS = 17
};

/* The samples of one event. */
struct mem_section {
	struct table table; /* titled with the event's name; heaviest row first */
	uint64_t samples, total_weight;
	struct latency_summary latency;
	uint64_t histogram[LATENCY_BUCKETS]; /* bucket n holds latencies from 2^n; the last, the
						rest */
};

struct mem_view {
	const char *file, *host, *source;
	const char *sort_order;
	const char *zoom_path; /* what the view is narrowed to, in words; NULL at the top */
	const struct mem_section *sections;
	size_t section_count;
	const struct notes *notes;

	/* A row's callers, or NULL without -g. */
	const struct caller *(*callers)(const struct mem_view *view, size_t section, size_t row,
					struct arena *arena);
	/* A new view of the samples that share @zoom with the row's heaviest part; NULL on failure.
	 */
	struct mem_view *(*zoom)(const struct mem_view *view, size_t section, size_t row,
				 enum mem_zoom zoom, struct error *err);
	/* Frees a view that zoom() made. */
	void (*release)(struct mem_view *view);
	void *context;
};
