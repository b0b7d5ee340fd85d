// SPDX-License-Identifier: GPL-2.0-only
/* The latencies of one event, as bars. */
#pragma once

#include "ui/format/sheet.h"
#include "util/view/mem_view.h"

struct histogram_bar {
	const char *range; /* "64-127" */
	uint64_t samples;
	double share; /* of all samples that have a latency */
	double length; /* 1 for the longest */
};

/* Fills @bars from the first bucket that has samples to the last, and returns how many. */
size_t histogram_bars(const struct mem_section *section, struct histogram_bar bars[LATENCY_BUCKETS],
		      struct arena *arena);

void histogram_draw(struct sheet *sheet, const struct mem_section *section);
