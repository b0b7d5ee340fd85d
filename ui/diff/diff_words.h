// SPDX-License-Identifier: GPL-2.0-only
/* What every form of a diff says about it. Results are raw text in @arena. */
#pragma once

#include "ui/c2c/line_table.h"
#include "util/view/diff.h"

/* Taken from the later recording, if the finding is in it. All but @data may be NULL. */
struct entry_words {
	const char *data; /* "worker_stats" */
	const char *members; /* "worker_stats[0].hits, worker_stats[1].hits" */
	const char *function, *srcline;
	const char *advice; /* NULL unless it is in the later recording */
};

/* Start with `{ diff, { diff->before }, { diff->after } }`. */
struct diff_names {
	const struct diff *diff;
	struct line_names before, after;
};

struct entry_words diff_entry_words(struct diff_names *names, size_t entry, struct arena *arena);

/* "old.data (5000 samples) -> new.data (900 samples): 1 fixed, 2 same" */
const char *diff_overview(const struct diff *diff, struct arena *arena);

void diff_names_fini(struct diff_names *names);
