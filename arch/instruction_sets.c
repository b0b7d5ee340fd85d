// SPDX-License-Identifier: GPL-2.0-only
#include "arch/arch.h"
#include "arch/arm64/instruction.h"
#include "arch/x86/instruction.h"

const struct instruction_set *const arch_instruction_sets[] = {
	&x86_instruction_set,
	&arm64_instruction_set,
	NULL,
};
