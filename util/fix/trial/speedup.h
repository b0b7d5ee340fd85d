// SPDX-License-Identifier: GPL-2.0-only
/* The gain of a change, from pairs of runs before and after it. */
#pragma once

#include "util/view/trials.h"

enum {
	SPEEDUP_MIN_PAIRS = 4
};

/* Both are above 0. */
struct measured_pair {
	double before, after;
};

/* Takes at least SPEEDUP_MIN_PAIRS. */
struct speedup speedup_of(const struct measured_pair *pairs, size_t count, bool higher_is_better);

/* Faster or slower only if the whole interval is more than 1% from no change. */
enum trial_outcome speedup_outcome(const struct speedup *speedup);
