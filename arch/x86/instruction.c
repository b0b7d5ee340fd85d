// SPDX-License-Identifier: GPL-2.0-only
#include "arch/x86/instruction.h"

#include <elf.h>

#include "arch/x86/decoded.h"

static bool decode_with_zydis(const uint8_t *bytes, size_t size, uint64_t ip,
			      struct x86_decoded *out)
{
	ZydisDecoder decoder;

	out->ip = ip;
	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	return ZYAN_SUCCESS(
		ZydisDecoderDecodeFull(&decoder, bytes, size, &out->info, out->operands));
}

static bool is_direct(const struct x86_decoded *decoded)
{
	const ZydisDecodedOperand *first = &decoded->operands[0];

	return decoded->info.operand_count && first->type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
	       first->imm.is_relative;
}

static enum flow flow_of(const struct x86_decoded *decoded)
{
	switch (decoded->info.mnemonic) {
	case ZYDIS_MNEMONIC_UD0:
	case ZYDIS_MNEMONIC_UD1:
	case ZYDIS_MNEMONIC_UD2:
	case ZYDIS_MNEMONIC_HLT:
	case ZYDIS_MNEMONIC_INT3:
		return FLOW_END;
	case ZYDIS_MNEMONIC_JMP:
		return is_direct(decoded) ? FLOW_JUMP : FLOW_INDIRECT_JUMP;
	default:
		break;
	}
	switch (decoded->info.meta.category) {
	case ZYDIS_CATEGORY_COND_BR:
		return is_direct(decoded) ? FLOW_BRANCH : FLOW_CALL;
	case ZYDIS_CATEGORY_CALL:
	case ZYDIS_CATEGORY_UNCOND_BR:
	case ZYDIS_CATEGORY_SYSCALL:
	case ZYDIS_CATEGORY_INTERRUPT:
	case ZYDIS_CATEGORY_RDWRFSGS:
		return FLOW_CALL;
	case ZYDIS_CATEGORY_RET:
	case ZYDIS_CATEGORY_SYSRET:
		return FLOW_END;
	default:
		return FLOW_NEXT;
	}
}

static bool decode(const uint8_t *bytes, size_t size, uint64_t ip, struct instruction *out)
{
	struct x86_decoded decoded;

	if (!decode_with_zydis(bytes, size, ip, &decoded))
		return false;
	*out = (struct instruction){ .length = decoded.info.length, .flow = flow_of(&decoded) };
	if (is_direct(&decoded))
		out->target = ip + out->length + decoded.operands[0].imm.value.u;
	x86_describe_memory(&decoded, out);
	x86_describe_registers(&decoded, out);
	return true;
}

static bool format(const uint8_t *bytes, size_t size, uint64_t ip, char *text, size_t room)
{
	struct x86_decoded decoded;
	ZydisFormatter formatter;

	if (!decode_with_zydis(bytes, size, ip, &decoded))
		return false;
	ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
	ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
	ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
				  (ZyanUPointer)ZYDIS_PADDING_DISABLED);
	return ZYAN_SUCCESS(ZydisFormatterFormatInstruction(
		&formatter, &decoded.info, decoded.operands, decoded.info.operand_count_visible,
		text, room, ip, NULL));
}

static const int8_t sampled_order[] = {
	X86_RAX, X86_RBX,    X86_RCX,	 X86_RDX,    X86_RSI,	 X86_RDI,    X86_RBP,	 X86_RSP,
	X86_R8,	 X86_R8 + 1, X86_R8 + 2, X86_R8 + 3, X86_R8 + 4, X86_R8 + 5, X86_R8 + 6, X86_R8 + 7,
};

const struct instruction_set x86_instruction_set = {
	.elf_machine = EM_X86_64,
	.decode = decode,
	.format = format,
	.result_register = X86_RAX,
	.argument_register = X86_RDI,
	.preserved_registers = 1 << X86_RBX | 1 << X86_RBP | 1 << X86_RSP | 0xf << X86_R12,
	.direct_call_length = 5,
	.link_register = NO_REGISTER,
	.code_address_mask = UINT64_MAX,
	.uname_machine = "x86_64",
	.alignment = 1,
	.stack_pointer = X86_RSP,
	.frame_pointer = X86_RBP,
	.repeat_register = X86_RCX,
	.sampled_registers = 0xff00ff,
	.sampled_ip = 1 << 8,
	.sampled_order = sampled_order,
	.plain_jump_tables = true,
	.watchpoints_trap_after = true,
};
