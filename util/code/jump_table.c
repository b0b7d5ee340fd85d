// SPDX-License-Identifier: GPL-2.0-only
#include "util/code/jump_table.h"

size_t jump_table_candidates(const struct instruction *instruction,
			     uint64_t addrs[JUMP_TABLE_MAX_CANDIDATES])
{
	const struct formula *computed = &instruction->effect.value;
	const struct formula *accessed = &instruction->operand.address;
	size_t count = 0;

	if (instruction->effect.kind == EFFECT_COMPUTE && computed->base == NO_REGISTER &&
	    computed->displacement)
		addrs[count++] = computed->displacement;
	if (instruction->has_operand && accessed->base == NO_REGISTER && accessed->displacement)
		addrs[count++] = accessed->displacement;
	return count;
}

void jump_table_walk(const struct jump_table *table,
		     bool (*add_target)(void *context, uint64_t target), void *context)
{
	struct cursor offsets = table->bytes;

	offsets.left = MIN(offsets.left, JUMP_TABLE_MAX_BYTES);
	struct cursor pointers = offsets;

	add_target(context, table->addr);
	while (offsets.left >= sizeof(uint32_t) &&
	       add_target(context, table->addr + (int32_t)cursor_u32(&offsets)))
		;
	while (pointers.left >= sizeof(uint64_t) &&
	       add_target(context, cursor_u64(&pointers) - table->bias))
		;
}
