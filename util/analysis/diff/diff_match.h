// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decides which findings of two recordings are the same. It goes by their keys; and where one
 * recording lacks names that the other has, by the code. Never by address or line number.
 */
#pragma once

#include "util/view/diff.h"

/* Returns entries with both sides filled in, in no useful order, and stores their @count. */
struct diff_entry *diff_match(const struct findings *before, const struct findings *after,
			      size_t *count, struct notes *notes, struct arena *arena);
