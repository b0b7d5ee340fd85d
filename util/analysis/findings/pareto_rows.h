// SPDX-License-Identifier: GPL-2.0-only
/* The rows of one line in perf's distribution table. */
#pragma once

#include "util/analysis/findings/pareto_build.h"

uint64_t pareto_metric(enum pareto_display display, const struct access_counts *counts);

/* Fills @out's rows and physical place. */
void pareto_rows_build(struct pareto_line *out, struct contention *contention,
		       const struct tally_line *line, enum pareto_display display,
		       const struct pareto_options *options, struct arena *arena);
