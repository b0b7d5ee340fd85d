// SPDX-License-Identifier: GPL-2.0-only
/* Hashes by which a cache line's finding is known again in another run, or another build. */
#pragma once

#include "util/view/findings.h"

/* From the surest to the last resort. */
enum mark_kind {
	MARK_DATA, /* the object and member; with the code, if these alone are ambiguous */
	MARK_CODE,
	MARK_BYTES, /* the binary, and the offset in the line */
	MARK_KINDS,
};

/* Of one access that matters. False and true sharing of the same data have different marks. */
struct line_mark {
	uint64_t by[MARK_KINDS];
};

enum mark_knowledge {
	KNOWS_FUNCTION = 1,
	KNOWS_MEMBER = 2,
	KNOWS_OBJECT = 4, /* by its name or allocation site */
};

struct line_marks {
	const struct line_mark *items;
	size_t count;
	unsigned known; /* enum mark_knowledge */
	uint64_t build; /* of the code */
};

struct line_marks line_marks_of(const struct findings *findings, size_t line, struct arena *arena);
