// SPDX-License-Identifier: GPL-2.0-only
/* Infers contention from timing, where the hardware does not report it. */
#pragma once

#include "util/analysis/contention/tally.h"
#include "util/analysis/contention/totals.h"
#include "util/view/findings.h"

enum {
	OVERLAP_MIN_PERCENT = 1, /* of the timer's samples, for a line to be a finding */
};

struct overlap {
	enum evidence evidence; /* EVIDENCE_NONE if the line is not contended */
	uint64_t support;
};

struct overlap_setting {
	uint32_t line_size;
	uint64_t window_ns; /* the usual gap between one thread's samples */
	const struct totals *totals;
};

/* Fills one result for each of the tally's lines. */
bool overlap_test(struct recording *recording, const struct tally *tally,
		  const struct overlap_setting *setting, struct overlap *results,
		  struct error *err);
