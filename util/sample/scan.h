// SPDX-License-Identifier: GPL-2.0-only
/* Delivers a recording's samples in batches. The first scan adds warnings about damaged data. */
#pragma once

#include "util/sample/recording.h"

struct scan {
	const char *stage; /* for the progress display */

	/* Optional. Drops what it can from a batch, which the timeline may not have filled in yet.
	 */
	size_t (*preselect)(void *context, struct mem_sample *samples, size_t count);

	/* @worker is below recording.workers.count. The samples last until it returns. */
	bool (*consume)(void *context, unsigned worker, const struct mem_sample *samples,
			size_t count, struct error *err);
	void *context;

	/* Optional: a parallel scan may leave out the samples whose address it rules out. */
	const struct address_sieve *sieve;

	/* Whether it resolves call chains. Those that come from a trace are costly to make. */
	bool callers;

	/* Optional, for an ordered scan under --itrace=e. Called in its place among the samples. */
	bool (*take_gap)(void *context, const struct trace_gap *gap, struct error *err);
};

/* On all workers, in no particular order. */
bool scan_parallel(struct recording *recording, const struct scan *scan, struct error *err);

/*
 * On the calling thread, by time; ties keep the file's order. Memory does not grow with the file.
 */
bool scan_ordered(struct recording *recording, const struct scan *scan, struct error *err);
