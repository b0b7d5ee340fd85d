// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arm64/instruction.h"

#include <elf.h>

#include "arch/arm64/encoding.h"
#include "util/base/cursor.h"

static void go_to(struct arm64_word word, enum flow flow, int64_t words, struct instruction *out)
{
	out->flow = flow;
	out->target = word.ip + words * 4;
}

static void jump(struct arm64_word word, struct instruction *out)
{
	go_to(word, arm64_field(word, 31, 1) ? FLOW_CALL : FLOW_JUMP,
	      arm64_signed_field(word, 0, 26), out);
}

static void branch(struct arm64_word word, struct instruction *out)
{
	go_to(word, FLOW_BRANCH, arm64_signed_field(word, 5, 19), out);
}

static void branch_on_bit(struct arm64_word word, struct instruction *out)
{
	go_to(word, FLOW_BRANCH, arm64_signed_field(word, 5, 14), out);
}

static void branch_to_register(struct arm64_word word, struct instruction *out)
{
	static const enum flow by_opc[] = { FLOW_INDIRECT_JUMP, FLOW_CALL, FLOW_END, FLOW_END };

	out->flow = by_opc[arm64_field(word, 21, 2)];
}

static void trap(struct arm64_word word UNUSED, struct instruction *out)
{
	out->flow = FLOW_END;
}

/* The hints for pointer authentication change X17 or the link register. */
static void hint(struct arm64_word word UNUSED, struct instruction *out)
{
	arm64_changes(out, 17);
	arm64_changes(out, ARM64_LR);
}

static void system_register(struct arm64_word word, struct instruction *out)
{
	if (arm64_field(word, 21, 1))
		arm64_changes(out, arm64_register(word, 0));
}

static void thread_pointer(struct arm64_word word, struct instruction *out)
{
	struct formula value = formula_sum(NO_REGISTER, 0);

	value.from_thread_pointer = true;
	arm64_computes(out, arm64_register(word, 0), value);
}

static const struct arm64_encoding control_encodings[] = {
	{ 0x7c000000, 0x14000000, jump }, /* B, BL */
	{ 0xff000000, 0x54000000, branch },
	{ 0x7e000000, 0x34000000, branch }, /* CBZ, CBNZ */
	{ 0x7e000000, 0x36000000, branch_on_bit },
	{ 0xfe000000, 0xd6000000, branch_to_register },
	{ 0xffe00000, 0xd4200000, trap }, /* BRK */
	{ 0xffff0000, 0x00000000, trap }, /* UDF */
	{ 0xfffff01f, 0xd503201f, hint },
	{ 0xfffff01f, 0xd503301f, system_register }, /* barriers */
	{ 0xffffffe0, 0xd53bd040, thread_pointer }, /* MRS of TPIDR_EL0 */
	{ 0xffd00000, 0xd5100000, system_register },
	{ 0 },
};

static bool describe(const struct arm64_encoding *table, struct arm64_word word,
		     struct instruction *out)
{
	for (const struct arm64_encoding *row = table; row->describe; row++) {
		if ((word.bits & row->mask) == row->match) {
			row->describe(word, out);
			return true;
		}
	}
	return false;
}

static bool decode(const uint8_t *bytes, size_t size, uint64_t ip, struct instruction *out)
{
	struct cursor in = cursor_of_little_endian(bytes, size);
	struct arm64_word word = { cursor_u32(&in), ip };

	*out = (struct instruction){ .length = 4 };
	/* Like a call, what the tables lack may change anything. */
	if (!describe(arm64_memory_encodings, word, out) &&
	    !describe(arm64_arithmetic_encodings, word, out) &&
	    !describe(control_encodings, word, out))
		out->flow = FLOW_CALL;
	return !in.overran;
}

const struct instruction_set arm64_instruction_set = {
	.elf_machine = EM_AARCH64,
	.decode = decode,
	.result_register = 0,
	.argument_register = 0,
	.preserved_registers = 0x7ffu << 19 | 1u << ARM64_SP, /* X19 to X29 */
	.direct_call_length = 4,
	.link_register = ARM64_LR,
	.code_address_mask = (UINT64_C(1) << 48) - 1,
	.uname_machine = "aarch64",
	.alignment = 4,
	.stack_pointer = ARM64_SP,
	.frame_pointer = ARM64_FP,
	.repeat_register = NO_REGISTER,
	.sampled_registers = UINT32_MAX,
	.sampled_ip = UINT64_C(1) << 32,
};
