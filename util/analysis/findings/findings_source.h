// SPDX-License-Identifier: GPL-2.0-only
/* Presents a recording's contention as the findings that renderers draw. It must not be moved. */
#pragma once

#include "util/analysis/advice/advice.h"
#include "util/analysis/findings/line_callers.h"

struct findings_source {
	struct findings findings;
	struct contention *contention;
	struct latency_summary *latencies; /* once asked for */
	struct line_callers callers;
	const struct advice **advice; /* of each finding, once asked for */
	struct access_log log;
	struct recent_line {
		size_t position;
		struct line_detail detail;
		struct line_use use;
		struct arena arena;
	} recent;
	struct arena arena;
};

/* @contention must outlive it. */
void findings_source_init(struct findings_source *source, struct contention *contention);

/* For the finding at @position in the list. It lasts as long as @source. */
const struct advice *findings_source_advice(struct findings_source *source, size_t position);

void findings_source_fini(struct findings_source *source);
