// SPDX-License-Identifier: GPL-2.0-only
/* Who contends with whom: threads, CPUs or nodes. */
#pragma once

#include "util/analysis/contention/contention.h"

struct contention_matrix matrix_build(const struct contention *contention, enum matrix_axis axis,
				      struct arena *arena);
