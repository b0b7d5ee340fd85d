// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which functions disturb which. A sample does not say whose write it waited for, so the numbers
 * are estimates: each sample on a contended line is split among the functions that write to that
 * line in other threads, by how often they do.
 */
#pragma once

#include "util/analysis/contention/contention.h"

struct function_pairs function_pairs_build(struct contention *contention, struct arena *arena);
