// SPDX-License-Identifier: GPL-2.0-only
#include "util/script/branch_entry.h"

enum {
	KIND_IS_EXTENDED = 15
};

static const char *const kinds[16] = {
	"",	  "COND",      "UNCOND",   "IND",  "CALL", "IND_CALL", "RET",	"SYSCALL",
	"SYSRET", "COND_CALL", "COND_RET", "ERET", "IRQ",  "SERROR",   "NO_TX",
};

static const char *const extended_kinds[16] = {
	"FAULT_ALGN", "FAULT_DATA", "FAULT_INST", "ARCH_1", "ARCH_2", "ARCH_3", "ARCH_4", "ARCH_5",
};

/* A big-endian compiler fills a bit-field from the top. */
static unsigned bit_field(uint64_t word, bool big_endian, unsigned start, unsigned width)
{
	return word >> (big_endian ? 64 - start - width : start) & ((1u << width) - 1);
}

struct row_branch branch_entry_read(struct cursor *in)
{
	bool big = in->swapped == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
	uint64_t from = cursor_u64(in), to = cursor_u64(in), flags = cursor_u64(in);
	unsigned number = bit_field(flags, big, 20, 4);
	const char *kind = number == KIND_IS_EXTENDED ?
				   extended_kinds[bit_field(flags, big, 26, 4)] :
				   kinds[number];

	return (struct row_branch){
		.from.addr = from,
		.to.addr = to,
		.mispredicted = bit_field(flags, big, 0, 1),
		.predicted = bit_field(flags, big, 1, 1),
		.in_transaction = bit_field(flags, big, 2, 1),
		.aborted = bit_field(flags, big, 3, 1),
		.cycles = bit_field(flags, big, 4, 16),
		.kind = kind ? kind : "",
	};
}
