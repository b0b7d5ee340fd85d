// SPDX-License-Identifier: GPL-2.0-only
/* Zydis's view of one instruction, and the parts that translate it into ours. */
#pragma once

#include <Zydis/Zydis.h>

#include "util/code/instruction.h"

enum x86_register {
	X86_RAX,
	X86_RDX,
	X86_RCX,
	X86_RBX,
	X86_RSI,
	X86_RDI,
	X86_RBP,
	X86_RSP,
	X86_R8,
	X86_R12 = X86_R8 + 4,
};

struct x86_decoded {
	ZydisDecodedInstruction info;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	uint64_t ip;
};

/* The general register that @name is a part of, or NO_REGISTER. */
int x86_register_number(ZydisRegister name);

struct formula x86_address(const struct x86_decoded *decoded, const ZydisDecodedOperand *operand);

void x86_describe_memory(const struct x86_decoded *decoded, struct instruction *out);
/* After x86_describe_memory(). */
void x86_describe_registers(const struct x86_decoded *decoded, struct instruction *out);
