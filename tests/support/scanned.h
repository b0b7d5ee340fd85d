// SPDX-License-Identifier: GPL-2.0-only
/*
 * A scenario, opened and scanned, for tests of what a reader makes of it. Failures fail the test.
 */
#pragma once

#include "tests/support/scenario.h"
#include "util/sample/scan.h"

struct scanned {
	/* Settings. */
	const char *itrace; /* "M" */
	unsigned jobs; /* 2 */
	uint64_t midr;

	struct notes notes;
	struct recording recording;
	ARRAY(struct mem_sample) samples; /* in time order */
};

/* Ends the scenario. */
void scanned_read(struct scanned *scanned, struct scenario *scenario);

bool scanned_warns(const struct scanned *scanned, const char *words);

void scanned_fini(struct scanned *scanned);
