// SPDX-License-Identifier: GPL-2.0-only
/*
 * C++'s operators new and delete. They are replaced to tell arrays from single objects, and since
 * some allocators' do not call malloc(). The real ones call the new-handler and throw.
 */
#include <stdlib.h>

#include "util/record/heap/tracker/log.h"

/* For a caller that was bound to us although there is no real operator: see next.c. */
static void *allocate_without_library(unsigned traits, size_t size, uintptr_t alignment)
{
	size_t bytes = MAX(size, 1);
	void *block = traits & ALIGNED ? next.memalign(alignment, bytes) : next.malloc(bytes);

	if (!block && !(traits & NOTHROW))
		abort();
	return block;
}

#define DEFINE_NEW(name, traits)                                                      \
	new_function tracked##name REPLACES(#name);                                   \
	void *tracked##name(size_t size, uintptr_t second, uintptr_t third)           \
	{                                                                             \
		return LOGGED(log_ready() && next.name ?                              \
				      next.name(size, second, third) :                \
				      allocate_without_library(traits, size, second), \
			      size, (traits)&ARRAY ? BLOCK_NEW_ARRAY : BLOCK_NEW);    \
	}

static inline void release(delete_function *function, void *block, uintptr_t second,
			   uintptr_t third)
{
	if (!function || !next.delete_calls_free)
		log_freed(block);
	if (function)
		function(block, second, third);
	else
		next.free(block);
}

#define DEFINE_DELETE(name)                                                \
	delete_function tracked##name REPLACES(#name);                     \
	void tracked##name(void *block, uintptr_t second, uintptr_t third) \
	{                                                                  \
		log_ready();                                               \
		release(next.name, block, second, third);                  \
	}

EACH_NEW(DEFINE_NEW)
EACH_DELETE(DEFINE_DELETE)
