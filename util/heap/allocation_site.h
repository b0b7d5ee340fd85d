// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the user's own code in an allocation's call stack. Inlined calls are expanded, and frames
 * are passed over from the inside out for as long as wrappers.h calls them the library's.
 */
#pragma once

#include "util/heap/ownership.h"
#include "util/symbol/symbols.h"

struct allocation_frame {
	struct source_frame source;
	const struct mapping *code; /* may be NULL */
	uint64_t return_address; /* the same for all frames that were inlined into one function */
};

struct allocation_site {
	/*
	 * Innermost first. The wrappers are here too: std::allocator<T>::allocate knows the type.
	 */
	const struct allocation_frame *frames;
	size_t frame_count;
	size_t user; /* the user's frame; 0 if every frame is a wrapper */

	/* For struct line_object. */
	const char *srcline; /* "server.c:20"; else "start+0x1c" or "server+0x1234" */
	const char *function; /* or NULL */
	const char *const *callers; /* "main server.c:99" */
	size_t caller_count;
};

struct allocation_site allocation_site_find(const struct allocation *allocation,
					    const struct timeline *timeline,
					    struct symbols *symbols, struct arena *arena);
