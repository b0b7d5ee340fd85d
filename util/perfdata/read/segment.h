// SPDX-License-Identifier: GPL-2.0-only
/* The index of one stretch of a recording's records. Any thread may walk its own segment. */
#pragma once

#include "util/perfdata/read/index.h"

enum segment_stop {
	SEGMENT_NOT_WALKED,
	SEGMENT_WHOLE,
	SEGMENT_CUT_SHORT, /* the data ends inside the record at found.end */
	SEGMENT_DAMAGED, /* there is no record at found.end */
};

struct segment {
	uint64_t start; /* of its first record */
	uint64_t limit; /* it holds the records that start before this */
	enum segment_stop stop;
	struct index found;
};

/* @scratch is a buffer that the caller keeps between walks. */
bool segment_walk(struct segment *segment, const struct perfdata *file, struct buffer *scratch,
		  struct error *err);

/* Moves segment->start on to what looks like a record. Only the walk before it can confirm that. */
bool segment_guess_start(struct segment *segment, const struct perfdata *file,
			 struct buffer *scratch);
