// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decides, while recording, which callers of the allocator say enough on their own. Each is first
 * seen with its whole stack some times, so a rare allocation always has its callers.
 * Zeroed is empty. One thread.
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
 * Counts one unwound call from @caller in the live process @pid, which has a new @image after each
 * exec. True once none is needed.
 */
bool hot_callers_suffices(struct hot_callers *callers, int32_t pid, uint32_t image,
			  uint64_t caller);

void hot_callers_fini(struct hot_callers *callers);
