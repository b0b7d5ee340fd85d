// SPDX-License-Identifier: GPL-2.0-only
/* A function's instructions, the jumps between them, and its variables. Zeroed is empty. */
#pragma once

#include "util/symbol/binary.h"
#include "util/symbol/dwarf/unit.h"
#include "util/symbol/types/locals.h"
#include "util/symbol/types/type.h"

/* Where a value is: a register, or the stack slot at a register plus an offset. */
struct storage {
	int base;
	bool is_slot;
	int64_t offset;
};

static inline bool storage_equal(struct storage a, struct storage b)
{
	return a.base == b.base && a.is_slot == b.is_slot && a.offset == b.offset;
}

struct function {
	struct binary *binary;
	const struct compile_unit *unit;
	Dwarf_Die die;
	enum source_language language;
	uint64_t entry;
	ARRAY(struct instruction) instructions;
	struct spans code; /* of each instruction; values are their positions, and ascend */
	struct spans jumps; /* start at the target's position; values are the jumps' positions */
	struct {
		ARRAY(size_t) jumps; /* positions */
		bool *is_target; /* for each position: whether any of those jumps may lead there */
	} indirect;
	struct locals locals;
	uint32_t *callee_changes; /* for each position; 0 until it is asked for */
};

/* Makes @function the one around @address, unless it is already. False without DWARF or decoder. */
bool function_load(struct function *function, struct binary *binary, uint64_t address);

/* The same from the symbol table, so without a unit, an entry or variables. */
bool function_load_code(struct function *function, struct binary *binary, uint64_t address);

static inline uint64_t function_address(const struct function *function, size_t position)
{
	return function->code.list.items[position].start;
}

/* False unless an instruction starts at @address. */
bool function_position(const struct function *function, uint64_t address, size_t *position);

/* Whether the instruction before @position can run on into it. */
bool function_falls_into(const struct function *function, size_t position);

/* The registers that an instruction may change, counting what a callee may. */
uint32_t function_changes(const struct function *function, size_t position);

/*
 * The registers that the callee at @position does change, by its code. A compiler that sees the
 * callee, as it does under LTO, keeps values in the others whatever the calling convention says.
 */
uint32_t function_callee_changes(const struct function *function, size_t position);

/* The register that an instruction stores whole, or NO_REGISTER. */
int function_stored(const struct function *function, size_t position);

/* Whether @operand is a plain stack slot, and which. */
bool function_slot(const struct function *function, const struct memory_operand *operand,
		   struct storage *slot);

/* Whether the instruction at @position plainly writes to a byte of @slot. */
bool function_overwrites(const struct function *function, size_t position, struct storage slot);

/* The frame address at @position, as a register and an offset; NO_REGISTER if it is unknown. */
struct storage function_frame_address(const struct function *function, size_t position);

/* The symbol that the call at @position enters, or NULL. */
const char *function_callee_name(const struct function *function, size_t position);

/* Whether the instruction at @position calls @callee itself, which may be in another binary. */
bool function_calls(const struct function *function, size_t position,
		    const struct function *callee);

/* The function that the call at @position enters, if DWARF describes it; else NULL. */
Dwarf_Die *function_callee(const struct function *function, size_t position);

void function_fini(struct function *function);
