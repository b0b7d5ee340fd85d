// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reports events to the recorder; without one, does nothing. Safe in any thread and in a signal
 * handler. All but log_attach() keep errno. A NULL block is ignored.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "util/heap/block.h"

/* May be called again. */
void log_attach(void);

/* Call it once the block exists. Returns @block. */
void *log_allocated(void *block, size_t size, enum block_kind kind, uintptr_t caller);

/* Call these while the memory is still the program's. */
void log_freed(const void *block);
void log_unmapped(const void *start, size_t size);
