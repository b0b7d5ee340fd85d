// SPDX-License-Identifier: GPL-2.0-only
/* Reads lines of "ADDRESS WORD" in hex, and prints what our AArch64 tables say of each, as JSON. */
#include <inttypes.h>
#include <stdio.h>

#include "arch/arm64/instruction.h"

static void print_formula(const char *name, const struct formula *formula)
{
	printf("\"%s\": [%d, %d, %d, %d, %" PRId64 ", %" PRId64 "], ", name, formula->base,
	       formula->index, formula->index_bits, formula->index_signed, formula->scale,
	       formula->displacement);
}

static void print_instruction(const struct instruction *instruction)
{
	const struct memory_operand *operand = &instruction->operand;

	putchar('{');
	if (instruction->has_operand) {
		printf("\"access\": [%u, %d, %d, %d], ", operand->size, operand->reads,
		       operand->writes, operand->atomic);
		print_formula("address", &operand->address);
	}
	if (instruction->effect.kind == EFFECT_COMPUTE)
		print_formula("value", &instruction->effect.value);
	printf("\"opaque\": %d, \"target\": %" PRIu64 ", \"changes\": %u}\n",
	       instruction->flow != FLOW_NEXT, instruction->target, instruction->changes);
}

int main(void)
{
	struct instruction instruction;
	uint64_t ip;
	uint32_t word;

	while (scanf("%" SCNx64 " %" SCNx32, &ip, &word) == 2) {
		const uint8_t bytes[] = { word, word >> 8, word >> 16, word >> 24 };

		if (!arm64_instruction_set.decode(bytes, sizeof(bytes), ip, &instruction))
			return 1;
		print_instruction(&instruction);
	}
	return 0;
}
