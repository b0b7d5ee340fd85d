// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds a thread's callers from its registers and a copy of the top of its stack, without frame
 * pointers. It never guesses: the walk ends where the tables, the registers or the copy do.
 */
#pragma once

#include "util/code/registers.h"
#include "util/code/unwind_tables.h"

struct unwind_input {
	const struct instruction_set *set;
	uint64_t ip;
	const struct registers *registers;
	struct cursor stack; /* from the stack pointer up */
	/*
	 * False if no code is mapped at @addr. Else sets *@rule, which may be NULL and need only
	 * last until the next call.
	 */
	bool (*find_rule)(void *context, uint64_t addr, const struct unwind_rule **rule);
	void *context;
	/* Optional, for when the frame pointer is needed and unknown: see prologue.h. */
	bool (*find_frame_distance)(void *context, uint64_t addr, uint64_t *distance);
};

/*
 * Fills up to @room return addresses, innermost first, and returns how many. The byte before each
 * belongs to the call, or to the instruction that a signal interrupted.
 */
size_t unwind_stack(const struct unwind_input *input, uint64_t *returns, size_t room);
