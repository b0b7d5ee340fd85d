// SPDX-License-Identifier: GPL-2.0-only
/* Tells threads that use a line at once from threads that take turns, by the times of samples. */
#pragma once

#include "util/analysis/contention/touches.h"

/*
 * How many samples came within @window_ns of a conflicting one from another CPU; 0 if too few did,
 * or if they look like hand-overs. Only sightings count. Linear in @count.
 */
uint64_t lift_paired_samples(const struct touch *touches, size_t count, uint64_t window_ns);
