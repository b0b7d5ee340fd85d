// SPDX-License-Identifier: GPL-2.0-only
/* The registers and stack slots that hold an address, followed forward through a function. */
#pragma once

#include "util/symbol/dataflow/function.h"

enum {
	MAX_COPIES = 12
};

struct copy {
	struct holder holder;
	uint64_t offset; /* in the block, of the address that it holds */
};

/* Where the block's address is, just before the instruction at @position. */
struct copies {
	size_t position;
	struct copy list[MAX_COPIES];
	size_t count;
};

/* Applies the instruction at @copies->position, which is left for the caller to move. */
void copies_execute(struct copies *copies, const struct function *function);

/* The stack slot whose address the call at @position is given, where a short run of code says. */
bool copies_argument_slot(const struct function *function, size_t position, struct holder *slot);
