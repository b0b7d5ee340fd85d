// SPDX-License-Identifier: GPL-2.0-only
/* Where a function keeps its variables, and those of what was inlined into it. Zeroed is empty. */
#pragma once

#include "util/base/array.h"
#include "util/symbol/dwarf/die.h"

enum {
	/* In place of a register: the canonical frame address, which the unwind tables define. */
	FRAME_ADDRESS = -2
};

/* One variable, or a piece of it, over one range of code. */
struct local {
	uint64_t start, end;
	int base; /* a register */
	int64_t offset;
	bool in_memory; /* it lies at base + offset; otherwise that sum is its value */
	bool from_frame_base; /* DWARF gave the place relative to that */
	bool is_indirect; /* what lies there is only its address */
	uint64_t piece_offset, piece_size; /* the size is 0 for the whole */
	bool is_inlined_parameter;
	Dwarf_Die die;
	Dwarf_Die captured; /* the variable that it stands for inside a lambda; else zeroed */
};

struct locals {
	ARRAY(struct local) list;
};

void locals_read(struct locals *locals, Dwarf_Die *function);
void locals_fini(struct locals *locals);
