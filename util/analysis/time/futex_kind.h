// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a thread that sleeps on a futex is waiting for. Locks, condition variables, barriers and
 * joins all make the same system call, so this goes by its arguments and by who made it.
 */
#pragma once

#include "util/analysis/time/mapped_stack.h"

struct futex_kind {
	const char *lock; /* "mutex"; NULL if the wait is for something else */
	uint64_t lock_address; /* a lock may have several futexes */
	bool names_holder; /* so that the wait's holder_tid means something */
	const char *why_no_holder; /* a sentence, for the times when there is none */
	const char *runtime_note; /* a sentence, if this runtime's own locks never reach a futex */
};

struct futex_kind futex_kind_of(const struct futex_wait *wait, const struct mapped_stack *stack,
				struct symbols *symbols);

/* Whether a function of this name takes a lock. */
bool function_name_locks(const char *name);
