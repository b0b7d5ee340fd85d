// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reports events to the recorder; without one, does nothing. Safe in any thread and in a signal
 * handler. All keep errno. A NULL block is ignored.
 */
#pragma once

#include "util/heap/block.h"
#include "util/record/heap/tracker/next.h"

bool log_start(void);

/* Call it first. False in the calls that the start itself makes: @next is not filled yet. */
static inline bool log_ready(void)
{
	return LIKELY(next.mode) || log_start();
}

/* Call it once the block exists. Returns @block. */
void *log_allocated(void *block, size_t size, enum block_kind kind, uintptr_t caller);

/* The block that @call gives, reported. It is a macro so that a sanitizer gets a tail call. */
#define LOGGED(call, size, kind)                          \
	(UNLIKELY(next.mode == NEXT_SANITIZER) ? (call) : \
						 log_allocated((call), (size), (kind), CALLER))

/* Call these while the memory is still the program's. */
void log_freed(const void *block);
void log_unmapped(const void *start, size_t size);
