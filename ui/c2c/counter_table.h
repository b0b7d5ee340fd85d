// SPDX-License-Identifier: GPL-2.0-only
/* perf's counters for each line. */
#pragma once

#include "util/view/findings.h"
#include "util/view/table.h"

struct counter_column {
	struct column column;
	enum counter counter;
};

/* Ends with a NULL key. */
extern const struct counter_column counter_columns[];

/* Row n is line n. */
struct table counter_table(const struct findings *findings, struct arena *arena);
