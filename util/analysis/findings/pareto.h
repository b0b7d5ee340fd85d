// SPDX-License-Identifier: GPL-2.0-only
/* Selects and groups a recording's contention as perf does for its tables. */
#pragma once

#include "util/analysis/contention/contention.h"
#include "util/view/pareto.h"

struct pareto_options {
	unsigned coalesce; /* enum coalesce_key */
	bool no_source; /* do not look up source lines */
	bool only_totals;
};

void pareto_build(struct pareto *pareto, struct contention *contention,
		  const struct pareto_options *options, struct arena *arena);
