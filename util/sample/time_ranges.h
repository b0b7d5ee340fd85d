// SPDX-License-Identifier: GPL-2.0-only
/* The stretches of time that --time selects. Zeroed is empty. */
#pragma once

#include <stdint.h>

#include "util/base/array.h"
#include "util/base/error.h"

struct time_range {
	uint64_t first_ns, last_ns; /* both included */
	bool relative; /* the times follow from these parts of the whole: */
	double from, until; /* 0 to 1 */
};

struct time_ranges {
	ARRAY(struct time_range) list;
};

/*
 * Adds ranges in any of perf's forms: "START,STOP" in seconds, where either may be left out and
 * spaces separate ranges; or a list of "10%/2" (the second tenth), "30%-40%" and "50%".
 */
bool time_ranges_parse(struct time_ranges *ranges, const char *text, struct error *err);

/* Gives the relative ranges their times, from those of the first and the last sample. */
void time_ranges_anchor(struct time_ranges *ranges, uint64_t first_ns, uint64_t last_ns);

static inline bool time_ranges_hold(const struct time_ranges *ranges, uint64_t time_ns)
{
	ARRAY_FOR_EACH(range, &ranges->list)
		if (time_ns >= range->first_ns && time_ns <= range->last_ns)
			return true;
	return false;
}

void time_ranges_fini(struct time_ranges *ranges);
