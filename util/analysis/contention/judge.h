// SPDX-License-Identifier: GPL-2.0-only
/* Decides, for each tallied line, whether it is contended, on what evidence, and how. */
#pragma once

#include "util/analysis/contention/contended_time.h"
#include "util/analysis/contention/row_sites.h"
#include "util/analysis/contention/totals.h"

struct judgement {
	enum evidence evidence; /* EVIDENCE_NONE if the line is not contended */
	enum verdict verdict;
	bool timed; /* false if the verdict had to go by who used which bytes at any time */
	uint64_t support; /* snoops, sightings that are paired, or watchpoint hits */
	double contended_part; /* of the line's samples */
	struct time_span span; /* of the contention */
	size_t sized_touches; /* they now lead the line's touches, by time */
	uint64_t pool; /* equal for lines of one variable or allocation site with one busiest writer
			*/
	uint64_t shared_bytes[MAX_TOUCHED_BYTES / 64]; /* a bit for each at which CPUs truly meet */
};

/* Fills one zeroed result for each of the tally's lines. Sorts the tally's touches. */
bool judge_lines(struct recording *recording, const struct recording_totals *totals,
		 const struct tally *tally, struct row_sites *sites, struct judgement *results,
		 struct error *err);

/* Whether CPUs truly share one of these bytes. */
bool judgement_shares(const struct judgement *judgement, uint32_t offset, uint32_t size);
