// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tells the program's own code from that of the kernel, runtimes, system libraries and system
 * headers. To find a thread's own frame, ask about its IP and then about each call, outwards, until
 * the answer is yes. One thread, as for the symbols.
 */
#pragma once

#include "util/symbol/symbols.h"

/*
 * Whether the instruction at @addr is own code, or was inlined into some. If so, *@own is the
 * innermost such function and its source line; either may be NULL, as in a stripped program. For a
 * call, give the return address minus 1.
 */
bool own_code_at(struct symbols *symbols, const struct mapping *code, uint64_t addr,
		 struct source_frame *own);

/* False for the kernel and for system libraries. It goes by the path, and opens nothing. */
bool own_code_may_be_in(const struct mapping *code);

/* Whether the file at @path is a shared library that the system installed for all programs. */
bool own_code_is_system_library(const char *path);

/* Whether a function in a file of the program is its own. Either argument may be NULL. */
bool own_code_has_function(const char *function, const char *source);
