// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decides which cache lines of two recordings are the same finding. It goes by the names of the
 * object and member, and where those are missing by the code; never by address, array index or
 * line number.
 */
#pragma once

#include "util/view/diff.h"

/* Returns entries with both sides filled in, in no useful order, and stores their @count. */
struct diff_entry *diff_match(const struct findings *before, const struct findings *after,
			      size_t *count, struct notes *notes, struct arena *arena);
