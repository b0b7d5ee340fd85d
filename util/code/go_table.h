// SPDX-License-Identifier: GPL-2.0-only
/*
 * The table by which Go's runtime walks its own stacks (.gopclntab), as Go 1.18 and later write it.
 * Go code has no .eh_frame, and stripping leaves this in place. Addresses are those of the link.
 */
#pragma once

#include <libelf.h>

#include "util/base/cursor.h"

/* Zeroed has no functions. It points into the Elf that it was read from. */
struct go_table {
	uint64_t text; /* functions are at offsets from here */
	size_t function_count;
	struct cursor functions, names, pc_values;
	uint8_t pc_unit;
	uint8_t flags_offset; /* in a function's description */
};

struct go_function {
	uint64_t start, end;
	const char *name; /* "sync.(*Mutex).Lock"; empty if the table is damaged */
	bool ends_stack; /* it is the first on its stack, or switches stacks */
	struct cursor frame_sizes;
};

/* Leaves the table empty unless @elf is a 64-bit Go program with one that is understood. */
void go_table_read(struct go_table *table, Elf *elf);

/* @position is below function_count. Functions are in the order of their addresses. */
struct go_function go_table_function_at(const struct go_table *table, size_t position);

/* The one that holds @addr. */
bool go_table_function(const struct go_table *table, uint64_t addr, struct go_function *function);

/* How far the function has lowered the stack pointer when it is at @addr. */
bool go_table_frame_size(const struct go_table *table, const struct go_function *function,
			 uint64_t addr, uint32_t *size);
