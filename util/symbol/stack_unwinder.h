// SPDX-License-Identifier: GPL-2.0-only
/*
 * Unwinds the stack copies in a recording, as `perf record --call-graph dwarf` leaves them. It
 * opens the binaries for itself and has a lock, so the workers of a scan can share it.
 */
#pragma once

#include "util/machine/user_stack.h"
#include "util/symbol/symbols.h"

struct stack_unwinder;

/* It looks for binaries where @symbols does. Both arguments must outlive the result. */
struct stack_unwinder *stack_unwinder_new(const struct machine *machine, struct symbols *symbols);

/* What call chains need of it. */
struct user_stack_reader stack_unwinder_reader(struct stack_unwinder *unwinder);

/*
 * Whether a walk along the frame pointers from @addr is known to miss the nearest caller, because
 * the function there has not linked its frame.
 */
bool stack_unwinder_hides_caller(struct stack_unwinder *unwinder, const struct mapping *code,
				 uint64_t addr);

void stack_unwinder_free(struct stack_unwinder *unwinder);
