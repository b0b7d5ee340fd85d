// SPDX-License-Identifier: GPL-2.0-only
/* What changed between the findings of two recordings. */
#pragma once

#include "util/view/findings.h"

/* In the order in which they are listed. */
enum change {
	CHANGE_NEW,
	CHANGE_WORSE,
	CHANGE_FIXED,
	CHANGE_BETTER,
	CHANGE_SAME,
	CHANGE_COUNT,
};

/* A finding in one of the recordings. An array's may span many cache lines. */
struct diff_side {
	const size_t *lines; /* positions in findings.lines, most contended first */
	size_t line_count; /* 0 if it is not in this recording */
	uint64_t samples, support;
	double share;
	bool falsely_shared; /* one of the lines is */
};

struct diff_entry {
	enum change change;
	bool unproven; /* it is on one side only, and that proves nothing: CHANGE_SAME */
	struct diff_side before, after;
};

struct diff {
	const struct findings *before, *after;
	const struct diff_entry *entries; /* by change, then largest share first */
	size_t entry_count;
	const char *inconclusive; /* why the later recording cannot show a fix, or NULL */
	const struct notes *notes;
};

static inline const char *change_name(enum change change)
{
	static const char *const names[] = { "new", "worse", "fixed", "better", "same" };

	return names[change];
}

static inline bool verdict_has_false_sharing(enum verdict verdict)
{
	return verdict == VERDICT_FALSE_SHARING || verdict == VERDICT_MIXED;
}
