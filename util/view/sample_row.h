// SPDX-License-Identifier: GPL-2.0-only
/* One sample as `script` shows it. Texts are raw, and what is unknown is NULL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum row_field {
	ROW_COMM = 1 << 0,
	ROW_PID = 1 << 1,
	ROW_TID = 1 << 2,
	ROW_CPU = 1 << 3,
	ROW_MISC = 1 << 4,
	ROW_TIME = 1 << 5,
	ROW_PERIOD = 1 << 6,
	ROW_EVENT = 1 << 7,
	ROW_TRACE = 1 << 8,
	ROW_ADDR = 1 << 9,
	ROW_DATA_SRC = 1 << 10,
	ROW_WEIGHT = 1 << 11,
	ROW_WEIGHT2 = 1 << 12,
	ROW_WEIGHT3 = 1 << 13,
	ROW_IP = 1 << 14,
	ROW_SYMBOL = 1 << 15,
	ROW_SYMBOL_OFFSET = 1 << 16,
	ROW_DSO = 1 << 17,
	ROW_DSO_OFFSET = 1 << 18,
	ROW_SRCLINE = 1 << 19,
	ROW_INTR_REGS = 1 << 20,
	ROW_USER_REGS = 1 << 21,
	ROW_BRANCHES = 1 << 22,
	ROW_BRANCH_SYMBOLS = 1 << 23,
	ROW_BRANCH_OFFSETS = 1 << 24,
	ROW_PHYS_ADDR = 1 << 25,
	ROW_DATA_PAGE_SIZE = 1 << 26,
	ROW_CODE_PAGE_SIZE = 1 << 27,
	ROW_ANY_BRANCHES = ROW_BRANCHES | ROW_BRANCH_SYMBOLS | ROW_BRANCH_OFFSETS,
};

struct row_place {
	uint64_t addr;
	uint64_t dso_offset; /* @addr again in the kernel and in unmapped memory */
	const char *symbol;
	uint64_t symbol_offset;
	const char *dso, *srcline;
	bool inlined; /* into the next frame of the chain */
};

struct row_register {
	const char *name;
	uint64_t value;
};

struct row_registers {
	uint64_t abi;
	size_t count;
	const struct row_register *list;
};

struct row_branch {
	struct row_place from, to;
	bool mispredicted, predicted, in_transaction, aborted;
	uint16_t cycles;
	const char *kind; /* "COND"; "" if unknown */
};

struct sample_row {
	uint32_t fields; /* enum row_field: those to show, which alone are sure to be set */
	const char *event, *comm;
	int32_t pid, tid, cpu; /* -1 if unknown */
	uint16_t cpu_mode; /* PERF_RECORD_MISC_KERNEL, ... */
	uint64_t time_ns, period;
	const char *evidence; /* "nearby" or "watchpoint" if it stands for no time, else NULL */
	const char *record; /* if set, the row is this side-band record, and ends after the time */

	struct row_place code, data;
	bool data_is_named; /* @data has more than its address */
	bool is_branch; /* @data is the target */
	bool has_chain;
	const struct row_place *chain; /* innermost first */
	size_t chain_length;

	uint64_t data_src, weight, phys_addr, data_page_size, code_page_size;
	const char *data_src_text;
	uint16_t weight2, weight3, size;
	const char *trace; /* a tracepoint's fields */
	struct row_registers intr_regs, user_regs;
	const struct row_branch *branches;
	size_t branch_count;
};
