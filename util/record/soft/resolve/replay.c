// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/soft/resolve/replay.h"

#include "util/record/soft/resolve/replay_state.h"

/* The formula without its base and mask. */
static bool offset_of(const struct replay *replay, const struct formula *formula,
		      const struct registers *registers, uint64_t *offset)
{
	*offset = formula->displacement + (formula->from_ip ? replay->input->bias : 0);
	if (formula->from_thread_pointer)
		return false;
	if (formula->index == NO_REGISTER)
		return true;
	if (!registers_know(registers, formula->index))
		return false;
	uint64_t index =
		extend_bits(registers->values[formula->index] >> formula->index_shift,
			    formula->index_bits - formula->index_shift, formula->index_signed);

	*offset += index * formula->scale;
	return true;
}

static bool evaluate(const struct replay *replay, const struct formula *formula,
		     const struct registers *registers, uint64_t *value)
{
	bool has_base = formula->base != NO_REGISTER;

	if ((has_base && !registers_know(registers, formula->base)) ||
	    !offset_of(replay, formula, registers, value))
		return false;
	*value = (*value + (has_base ? registers->values[formula->base] : 0)) & formula->mask;
	return true;
}

static void learn(struct registers *registers, int number, uint64_t value)
{
	registers->known |= 1u << number;
	registers->values[number] = value;
}

/* A sum or a copy that lost no bits gives away its base. */
static void step_back(struct replay *replay, unsigned at)
{
	const struct instruction *instruction = replay_instruction(replay, at);
	const struct register_effect *effect = &instruction->effect;
	struct registers *before = &replay->before[at], *after = before + 1;
	uint64_t offset;

	*before = *after;
	before->known &= ~instruction->changes;
	if (effect->kind == EFFECT_COMPUTE && effect->value.mask == UINT64_MAX &&
	    effect->value.base != NO_REGISTER && !registers_know(before, effect->value.base) &&
	    registers_know(after, effect->target) &&
	    offset_of(replay, &effect->value, before, &offset))
		learn(before, effect->value.base, after->values[effect->target] - offset);
}

static uint64_t address_of(const struct replay *replay, unsigned at,
			   const struct memory_operand *operand)
{
	const struct registers *registers = &replay->before[at];
	uint64_t thread_pointer = replay->input->thread_pointer, addr;
	int8_t counter = replay->input->set->repeat_register;

	if ((!operand->size && !operand->masked) || (operand->thread_local && !thread_pointer) ||
	    !evaluate(replay, &operand->address, registers, &addr))
		return 0;
	if (replay_instruction(replay, at)->repeats &&
	    !(registers_know(registers, counter) && registers->values[counter]))
		return 0;
	return addr + (operand->thread_local ? thread_pointer : 0);
}

static void find_addresses(struct replay *replay, unsigned at)
{
	const struct instruction *instruction = replay_instruction(replay, at);

	replay->addrs[at][0] =
		instruction->has_operand ? address_of(replay, at, &instruction->operand) : 0;
	replay->addrs[at][1] =
		instruction->has_second ? address_of(replay, at, &instruction->second) : 0;
}

static bool result_of(struct replay *replay, unsigned at, uint64_t *value)
{
	const struct register_effect *effect = &replay_instruction(replay, at)->effect;
	const struct formula *formula = &effect->value;

	if (effect->kind == EFFECT_COMPUTE)
		return evaluate(replay, formula, &replay->before[at], value);
	if (effect->kind != EFFECT_LOAD || !replay_loaded_value(replay, at, value))
		return false;
	*value = extend_bits(*value, formula->index_bits, formula->index_signed) & formula->mask;
	return true;
}

/* False if the result contradicts the sampled registers: then control came another way. */
static bool step_forward(struct replay *replay, unsigned at)
{
	const struct instruction *instruction = replay_instruction(replay, at);
	struct registers *before = &replay->before[at], *after = before + 1;
	uint64_t value;

	for (uint32_t kept = before->known & ~instruction->changes & ~after->known; kept;
	     kept &= kept - 1)
		learn(after, __builtin_ctz(kept), before->values[__builtin_ctz(kept)]);
	find_addresses(replay, at);
	if (!result_of(replay, at, &value))
		return true;
	if (registers_know(after, instruction->effect.target))
		return after->values[instruction->effect.target] == value;
	learn(after, instruction->effect.target, value);
	return true;
}

static bool run_once(struct replay *replay)
{
	const struct block *block = replay->input->block;

	replay->before[block->position] = replay->input->snapshot->registers;
	for (unsigned at = block->position; at < block->count; at++) {
		replay->before[at + 1].known = 0;
		find_addresses(replay, at);
	}
	for (unsigned at = block->position; at-- > replay->first;) {
		step_back(replay, at);
		find_addresses(replay, at);
	}
	memset(replay->passed_stores, 0, sizeof(replay->passed_stores));
	for (unsigned at = replay->first; at < block->count; at++) {
		if (!step_forward(replay, at)) {
			replay->first = block->position;
			return false;
		}
	}
	return replay_confirm_loads(replay);
}

static void add_access(const struct replay *replay, unsigned at, unsigned which,
		       struct accesses *out)
{
	const struct replay_input *input = replay->input;
	const struct instruction *instruction = replay_instruction(replay, at);
	const struct memory_operand *operand = which ? &instruction->second : &instruction->operand;
	uint64_t addr = replay->addrs[at][which];

	out->items[out->count++] = (struct access){
		.ip = input->block->steps[at]->ip + input->bias,
		.addr = addr,
		.size = operand->size,
		.distance = (int)at - input->block->position,
		.reads = operand->reads,
		.writes = operand->writes,
		.atomic = operand->atomic,
		.repeats = instruction->repeats,
		.in_frame = replay_is_in_frame(replay, operand, addr),
	};
}

void replay_block(const struct replay_input *input, struct accesses *out)
{
	struct replay replay;

	/* The rest is large, and each run fills in what it uses. */
	replay.input = input;
	replay.first = 0;
	replay.doubted_loads = 0;
	while (!run_once(&replay))
		;
	out->count = 0;
	out->join = input->block->join;
	for (unsigned at = replay.first; at < input->block->count; at++) {
		if (replay_instruction(&replay, at)->has_operand)
			add_access(&replay, at, 0, out);
		if (replay_instruction(&replay, at)->has_second)
			add_access(&replay, at, 1, out);
	}
}
