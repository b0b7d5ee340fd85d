// SPDX-License-Identifier: GPL-2.0-only
/* Presents a recording's contention as the findings that renderers draw. It must not be moved. */
#pragma once

#include "util/analysis/findings/line_callers.h"

struct findings_source {
	struct findings findings;
	struct contention *contention;
	struct latency_summary *latencies; /* once asked for */
	struct line_callers callers;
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

void findings_source_fini(struct findings_source *source);
