// SPDX-License-Identifier: GPL-2.0-only
/*
 * What to change about a finding, in the program's language. The same program gets the same
 * advice in every run: it names no address, thread or array index.
 */
#pragma once

#include "util/analysis/advice/layout_replay.h"

enum {
	/* More of a finding's lines add nothing but time. */
	ADVICE_MAX_LINES = 16
};

struct advice {
	const char *text; /* sentences that follow "Fix: "; NULL if nobody contends */
	struct layout_plan plan;
};

/*
 * @lines are the finding's most contended, at least one; their details must outlive the result. It
 * is as specific as their names allow, and works without any. Announce the falsely shared lines of
 * all findings to @log first, or each may cost a pass over the recording.
 */
struct advice advice_for_finding(enum verdict verdict, const struct advised_line *lines,
				 size_t count, uint32_t line_size, struct access_log *log,
				 struct arena *arena);
