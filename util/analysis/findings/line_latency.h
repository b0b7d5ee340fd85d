// SPDX-License-Identifier: GPL-2.0-only
/* Percentiles of the load latencies on each listed line. */
#pragma once

#include "util/analysis/contention/contention.h"

/* Scans once. Returns one summary for each line, to free. */
struct latency_summary *line_latencies(struct contention *contention);
