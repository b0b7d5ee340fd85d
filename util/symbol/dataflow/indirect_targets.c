// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/dataflow/indirect_targets.h"

enum {
	MAX_TABLE_ENTRIES = 2048,
};

static bool mark(struct function *function, uint64_t address)
{
	size_t position;

	return function_position(function, address, &position) &&
	       (function->indirect.is_target[position] = true);
}

/* A table holds offsets from its own start, or addresses. */
static void follow_table(struct function *function, uint64_t address)
{
	struct cursor offsets = elf_file_bytes_at(&function->binary->image, address);
	struct cursor pointers = offsets;

	mark(function, address);
	for (int i = 0; i < MAX_TABLE_ENTRIES && offsets.left; i++)
		if (!mark(function, address + (int32_t)cursor_u32(&offsets)))
			break;
	for (int i = 0; i < MAX_TABLE_ENTRIES && pointers.left; i++)
		if (!mark(function, cursor_u64(&pointers)))
			break;
}

static void follow_constants(struct function *function, const struct instruction *instruction)
{
	const struct formula *computed = &instruction->effect.value;
	const struct formula *accessed = &instruction->operand.address;

	if (instruction->effect.kind == EFFECT_COMPUTE && computed->base == NO_REGISTER)
		follow_table(function, computed->displacement);
	if (instruction->has_operand && accessed->base == NO_REGISTER)
		follow_table(function, accessed->displacement);
}

static bool is_idle(const struct instruction *instruction)
{
	return instruction->flow == FLOW_NEXT && !instruction->changes && !instruction->has_operand;
}

/* Code that nothing else leads to, other than the padding before a label. */
static void mark_orphans(struct function *function)
{
	bool reached = false;

	for (size_t position = 0; position < function->instructions.count; position++) {
		reached = (reached && function_falls_into(function, position)) ||
			  function_address(function, position) == function->entry ||
			  spans_find(&function->jumps, position);
		if (!reached && !is_idle(&function->instructions.items[position]))
			reached = function->indirect.is_target[position] = true;
	}
}

void function_find_indirect_targets(struct function *function)
{
	function->indirect.is_target = xcalloc(function->instructions.count, sizeof(bool));
	ARRAY_FOR_EACH(instruction, &function->instructions)
		if (instruction->flow == FLOW_INDIRECT_JUMP)
			ARRAY_PUSH(&function->indirect.jumps,
				   instruction - function->instructions.items);
	if (!function->indirect.jumps.count)
		return;
	mark_orphans(function);
	ARRAY_FOR_EACH(instruction, &function->instructions)
		follow_constants(function, instruction);
}
