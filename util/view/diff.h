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

struct diff_entry {
	enum change change;
	bool unproven; /* it is on one side only, and that proves nothing: CHANGE_SAME */
	const struct finding *before, *after; /* NULL where it is not in that recording */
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

/* That of the later recording, if the finding is in it. */
static inline const char *diff_entry_key(const struct diff_entry *entry)
{
	return (entry->after ? entry->after : entry->before)->key;
}
