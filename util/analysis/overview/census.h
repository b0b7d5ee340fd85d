// SPDX-License-Identifier: GPL-2.0-only
/* How many samples each event of a recording has, and when the first and last were taken. */
#pragma once

#include "util/sample/recording.h"

struct census {
	uint64_t *samples; /* for each of recording.events */
	uint64_t first_ns, last_ns; /* TIME_UNKNOWN and 0 if no sample has a time */
};

bool census_take(struct census *census, struct recording *recording, struct error *err);
void census_fini(struct census *census);
