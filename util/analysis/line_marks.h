// SPDX-License-Identifier: GPL-2.0-only
/* Hashes by which a cache line's finding is known again in another run, or another build. */
#pragma once

#include "util/view/findings.h"

/* Of one access that matters. False and true sharing of the same data have different marks. */
struct line_mark {
	uint64_t data; /* its object and member; with the code, if these alone are ambiguous */
	uint64_t code;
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
};

struct line_marks line_marks_of(const struct findings *findings, size_t line, struct arena *arena);
