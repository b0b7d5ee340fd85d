// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decides, while recording, at which callers the trackers may stop unwinding: at busy ones that are
 * the user's own code. Each is first seen with its whole stack some times, so a rare allocation
 * always has its callers. Zeroed is empty. One thread.
 */
#pragma once

#include "util/base/array.h"
#include "util/base/hash.h"

struct named_binary {
	char *path;
	struct symbol_file *symbols;
};

struct hot_callers {
	struct hash_table seen;
	ARRAY(struct named_binary) binaries;
};

/*
 * Counts one whole stack from the live process @pid, which has a new @image after each exec.
 * Returns the return address at which such stacks may stop from now on, or 0.
 */
uint64_t hot_callers_count(struct hot_callers *callers, int32_t pid, uint32_t image,
			   const uint64_t *returns, size_t depth);

void hot_callers_fini(struct hot_callers *callers);
