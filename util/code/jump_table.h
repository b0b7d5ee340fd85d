// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the targets of `switch` and of computed `goto`, which no instruction names. In a function
 * with an indirect jump, every constant address is tried as a label and as a table. That errs
 * towards too many targets, on purpose: a false one only costs an answer, but a missed one gives a
 * wrong answer. Thread-safe.
 */
#pragma once

#include "util/base/cursor.h"
#include "util/code/instruction.h"

enum {
	JUMP_TABLE_MAX_BYTES = 16384,
	JUMP_TABLE_MAX_CANDIDATES = 2,
};

/* The addresses that @instruction names and that may be a table or a label. Returns how many. */
size_t jump_table_candidates(const struct instruction *instruction,
			     uint64_t addrs[JUMP_TABLE_MAX_CANDIDATES]);

struct jump_table {
	uint64_t addr;
	struct cursor bytes; /* from @addr on; the walk finds the table's end */
	uint64_t bias; /* what the loader has added to the pointers in @bytes */
};

/*
 * Offers the table's address, and its entries read as 32-bit offsets from there and as pointers.
 * Each reading ends when @add_target returns false, to say that an address is no code.
 */
void jump_table_walk(const struct jump_table *table,
		     bool (*add_target)(void *context, uint64_t target), void *context);
