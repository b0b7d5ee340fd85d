// SPDX-License-Identifier: GPL-2.0-only
/* Tells threads that use a line at once from threads that take turns, by the times of samples. */
#pragma once

#include "util/analysis/contention/touches.h"

#define MIN_LIFT 0.5 /* for threads to count as using the line at once */

enum {
	LIFT_FAR_WINDOWS = 20, /* close pairs are compared with those this far apart */
};

/*
 * How many sightings came within @window_ns of a conflicting one from another CPU; 0 if too few
 * did, or if they look like hand-overs. Linear in @count.
 */
uint64_t lift_paired_samples(const struct touch *sightings, size_t count, uint64_t window_ns);
