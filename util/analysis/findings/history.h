// SPDX-License-Identifier: GPL-2.0-only
/* Contention over time. */
#pragma once

#include "util/analysis/contention/contention.h"

/* Scans once. */
const struct contention_history *history_build(struct contention *contention, size_t finding_count,
					       struct arena *arena);
