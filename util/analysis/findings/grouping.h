// SPDX-License-Identifier: GPL-2.0-only
/*
 * Groups contended lines into findings, so that one cause is one finding however many lines it
 * covers. Lines belong together if they have the same kind of sharing, and data of the same stable
 * name is written on them.
 */
#pragma once

#include "util/analysis/contention/contention.h"

enum {
	MIN_TIME_PERCENT = 1, /* of a timer's samples, for a finding */
};

/*
 * Fills the list of @findings, and each line's number in it. Lines whose finding would be too small
 * to matter lose their verdict, so positions in @contention change.
 */
void grouping_list_findings(struct findings *findings, struct contention *contention,
			    struct arena *arena);
