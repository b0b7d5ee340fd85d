// SPDX-License-Identifier: GPL-2.0-only
/* Decides whether the threads on a contended line use the same bytes or separate ones. */
#pragma once

#include "util/analysis/contention/byte_uses.h"

/* Working memory, to reuse from line to line. Zeroed is ready. */
struct judge {
	struct byte_uses uses;
	ARRAY(uint64_t) thread_bytes, thread_weights;
};

/* What to make of a line on which no write was sampled. */
enum unseen_writes {
	UNSEEN_WRITES_CERTAIN, /* a HITM proves one, or no store was recorded: anyone may write */
	UNSEEN_WRITES_DOUBTFUL,
};

/* @sizes has one entry for each row. */
enum verdict verdict_judge(struct judge *judge, struct row_sites *sites,
			   const struct tally_line *line, const struct row_size *sizes,
			   uint32_t line_size, enum unseen_writes unseen);

/* Whether, on the line last judged, these bytes are contended for by threads that all use them. */
bool verdict_truly_shared(const struct judge *judge, uint32_t offset, uint32_t size);

void judge_fini(struct judge *judge);
