// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds data that escapes false sharing by luck: two CPUs write it at once on neighbouring lines,
 * and its alignment would let the allocator or the linker put it on one.
 */
#pragma once

#include "util/analysis/contention/contention.h"

/* Scans once, and adds a remark to the recording's notes for each of the first few. */
void near_misses_remark(struct contention *contention);
