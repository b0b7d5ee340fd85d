// SPDX-License-Identifier: GPL-2.0-only
/* Reads the memory of a running thread, given the right to trace it. Nothing stops the thread. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Returns how many bytes from @addr on were readable. */
size_t live_memory_read(int32_t tid, uint64_t addr, void *bytes, size_t size);
