// SPDX-License-Identifier: GPL-2.0-only
/*
 * Gets a thread that wakes often, for a moment, onto a CPU that the program keeps busy. Among a
 * thousand busy threads, it would otherwise wait for seconds.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What to go back to. Zeroed is nothing. */
struct priority {
	bool raised;
	int32_t nice;
};

/* Takes what the kernel grants. Threads and processes that the caller starts later inherit it. */
void priority_raise(struct priority *before);
void priority_fini(struct priority *before);
