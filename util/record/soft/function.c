// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/soft/function.h"

#include "util/record/soft/jump_tables.h"
#include "util/record/soft/live_memory.h"

struct sweep {
	bool jumps_indirectly;
	ARRAY(uint64_t) constants; /* addresses that the code names: a jump table is among them */
};

size_t code_source_read(const struct code_source *source, uint64_t addr, void *bytes, size_t size)
{
	return source->image ? image_read(source->image, addr, bytes, size) :
			       live_memory_read(source->tid, addr, bytes, size);
}

void function_add_target(struct function *function, uint64_t target)
{
	if (range_has(function->range, target))
		function->marks[target - function->range.start] |= MARK_TARGET;
	else
		ARRAY_PUSH(&function->exits, target);
}

bool function_decode(const struct function *function, const struct instruction_set *set,
		     uint64_t addr, struct instruction *out)
{
	return range_has(function->range, addr) &&
	       set->decode(function->bytes + (addr - function->range.start),
			   function->range.end - addr, addr, out);
}

static void note_instruction(struct function *function, struct sweep *sweep,
			     const struct instruction *instruction)
{
	const struct formula *address = &instruction->operand.address;
	const struct formula *value = &instruction->effect.value;

	if (instruction->flow == FLOW_BRANCH || instruction->flow == FLOW_JUMP)
		function_add_target(function, instruction->target);
	sweep->jumps_indirectly |= instruction->flow == FLOW_INDIRECT_JUMP;
	if (instruction->has_operand && address->base == NO_REGISTER &&
	    address->index != NO_REGISTER)
		ARRAY_PUSH(&sweep->constants, address->displacement);
	if (instruction->effect.kind == EFFECT_COMPUTE && value->base == NO_REGISTER &&
	    value->index == NO_REGISTER)
		ARRAY_PUSH(&sweep->constants, value->displacement);
}

/* Zeros between functions would decode, and put the sweep out of step. */
static bool is_padding(const struct function *function, const struct instruction_set *set,
		       size_t offset, bool reachable)
{
	return !reachable && set->alignment == 1 && !function->bytes[offset];
}

static void sweep_code(struct function *function, const struct instruction_set *set,
		       struct sweep *sweep)
{
	struct instruction instruction;
	bool reachable = false; /* from the instruction before */

	for (uint64_t addr = function->range.start; addr < function->range.end;) {
		size_t offset = addr - function->range.start;

		if (is_padding(function, set, offset, reachable) ||
		    !function_decode(function, set, addr, &instruction)) {
			reachable = false;
			addr += set->alignment;
			continue;
		}
		function->marks[offset] |= MARK_START | (reachable ? MARK_FOLLOWS : 0);
		note_instruction(function, sweep, &instruction);
		reachable = instruction.flow == FLOW_NEXT || instruction.flow == FLOW_BRANCH;
		addr += instruction.length;
	}
}

void function_init(struct function *function, const struct code_source *source,
		   struct address_range range)
{
	size_t size = range.end - range.start;
	struct sweep sweep = { 0 };

	*function = (struct function){ .bytes = xmalloc(size + 1), .marks = xcalloc(size + 1, 1) };
	range.end = range.start + code_source_read(source, range.start, function->bytes, size);
	function->range = range;
	sweep_code(function, source->set, &sweep);
	if (sweep.jumps_indirectly && source->set->plain_jump_tables)
		ARRAY_FOR_EACH(constant, &sweep.constants)
			jump_table_follow(function, source, *constant);
	else
		function->has_hidden_targets = sweep.jumps_indirectly;
	ARRAY_FREE(&sweep.constants);
}

uint64_t function_walk_back(const struct function *function, uint64_t ip, unsigned most,
			    bool in_sequence)
{
	for (; most && function_has_mark(function, ip, MARK_FOLLOWS); most--, in_sequence = false) {
		if (!in_sequence &&
		    (function->has_hidden_targets || function_has_mark(function, ip, MARK_TARGET)))
			break;
		do
			ip--;
		while (!function_has_mark(function, ip, MARK_START));
	}
	return ip;
}

void function_fini(struct function *function)
{
	free(function->bytes);
	free(function->marks);
	ARRAY_FREE(&function->exits);
}
