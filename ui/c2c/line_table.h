// SPDX-License-Identifier: GPL-2.0-only
/* A row for each line, or for each finding. Names are looked up when a row is first asked for, and
 * then kept. */
#pragma once

#include "util/base/intern.h"
#include "util/view/findings.h"
#include "util/view/table.h"

/* Start with `{ findings }`. Its tables must not outlive it. */
struct line_names {
	const struct findings *findings;
	struct line_label *labels;
	struct intern texts;
};

enum {
	LINE_COLUMN_VERDICT = 1, /* of line_table() and finding_table() */
	LINE_COLUMN_SHARE,
	LINE_COLUMN_DATA,
};

/* In both, row n is line n. One is for people; the other names host and binary, for databases. */
struct table line_table(struct line_names *names, struct arena *arena);
struct table line_export_table(struct line_names *names, struct arena *arena);

/* Row n is entry n of the list of findings. */
struct table finding_table(struct line_names *names, struct arena *arena);

/* What lives in the line, in a few words. */
const char *line_names_data(struct line_names *names, size_t line);

void line_names_fini(struct line_names *names);
