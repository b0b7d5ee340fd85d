// SPDX-License-Identifier: GPL-2.0-only
/* Decides whether the threads on a contended line use the same bytes or separate ones. */
#pragma once

#include "util/analysis/row_sites.h"

/* One thread's use of one range of the line. */
struct byte_use {
	uint32_t offset, size;
	int32_t tid;
	uint32_t thread; /* numbered within the line */
	uint64_t weight;
	uint64_t from_ns, until_ns;
	bool writes;
	bool truly_shared;
};

/* Working memory, to reuse from line to line. Zeroed is ready. */
struct judge {
	ARRAY(struct byte_use) uses;
	ARRAY(uint64_t) thread_bytes;
};

/* What to make of a line on which no write was sampled. */
enum unseen_writes {
	UNSEEN_WRITES_CERTAIN, /* a HITM proves one, or stores were not recorded: any user may write
				*/
	UNSEEN_WRITES_DOUBTFUL,
};

/* @sizes has one entry for each row. Afterwards judge->uses describes this line. */
enum verdict verdict_judge(struct judge *judge, const struct tally_line *line,
			   const struct row_size *sizes, uint32_t line_size,
			   enum unseen_writes unseen);

/* Whether, on the line last judged, these bytes are contended for by threads that all use them. */
bool verdict_truly_shared(const struct judge *judge, uint32_t offset, uint32_t size);

void judge_fini(struct judge *judge);
