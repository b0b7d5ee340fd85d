// SPDX-License-Identifier: GPL-2.0-only
/*
 * How to get from a frame to its caller's, for each address of one ELF file: from .eh_frame, Go's
 * table or .debug_frame. libdw takes microseconds for that, so each answer is kept. Addresses are
 * those of the link. One thread.
 */
#pragma once

#include <elfutils/libdw.h>

#include "util/base/arena.h"
#include "util/base/hash.h"
#include "util/code/go_table.h"
#include "util/code/instruction.h"

/* A DWARF expression over the frame's registers. */
struct unwind_expression {
	const Dwarf_Op *ops;
	uint32_t count;
	bool is_slot; /* it gives the address where the value was saved, not the value */
};

struct unwind_rule {
	struct unwind_expression frame_address; /* the CFA: the stack pointer before the call */
	struct unwind_expression return_address;
	uint32_t restored; /* a bit for each register that has an expression */
	const struct unwind_expression *registers; /* one for each of those bits */
	int8_t return_column; /* the register that stands for the return address */
	bool is_signal_frame; /* the "caller" was interrupted, and made no call */
	bool needs_frame_pointer; /* for the CFA */
	bool links_frame; /* a walk along the frame pointers finds the caller too */
};

/* Set the first three members and zero the rest. @elf must outlive it. */
struct unwind_tables {
	Elf *elf;
	const struct instruction_set *set;
	bool skips_debug_frame; /* for which libdw reads all the debug information */

	bool opened, debug_frame_opened;
	Dwarf_CFI *eh_frame;
	Dwarf *dwarf;
	struct go_table go;
	struct hash_table rules;
	struct arena arena;
};

/* NULL if there is none, or if the frame has no caller. It lasts until the next call. */
const struct unwind_rule *unwind_tables_rule(struct unwind_tables *tables, uint64_t addr);

/* Empty unless the file is a Go program. */
const struct go_table *unwind_tables_go(struct unwind_tables *tables);

void unwind_tables_fini(struct unwind_tables *tables);
