// SPDX-License-Identifier: GPL-2.0-only
/*
 * The registers are known at one point of a block, and the addresses are wanted at all of them.
 *
 *	mov rax, [rbp - 8]
 *	mov rax, [rax]		the slow load; it overwrites its own pointer
 *	mov [rdi], rax
 *	add rdi, 64
 *	...			the sample: rdi = 0x5040
 *
 * A run first goes backwards. An instruction makes the registers that it changes unknown, unless
 * it can be undone: before the add, rdi was 0x5000, which places the store. The run then goes
 * forwards over the whole block, and computes what has become computable. Loads are followed only
 * from the stack frame, where unoptimized code keeps its pointers and which other threads leave
 * alone: the stack copy has [rbp - 8], which gives rax and so places the slow load.
 *
 * A run can find that it assumed too much: a result contradicts the sampled registers, or a store
 * may have changed a slot that was read. It then drops that assumption and starts again.
 */
#include "util/record/soft/resolve/replay.h"

#include <assert.h>

enum {
	RED_ZONE_BYTES = 128,
	LARGEST_FRAME_BYTES = 64 << 10,
};

_Static_assert(BLOCK_STEPS <= 32, "a set of steps is a uint32_t");

/* Arrays and sets of bits go by the position in the block. */
struct replay {
	const struct replay_input *input;
	unsigned first; /* earlier steps turned out not to have run */
	struct registers before[BLOCK_STEPS + 1];
	uint64_t addrs[BLOCK_STEPS][2]; /* of the two operands; 0 if unknown */
	uint32_t passed_stores[BLOCK_STEPS]; /* those that a load's value assumes to be elsewhere */
	uint32_t doubted_loads;
};

static const struct instruction *instruction_at(const struct replay *replay, unsigned at)
{
	return &replay->input->block->steps[at]->instruction;
}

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

/* A sum or a copy can be undone if it lost no bits: its base is the result minus the rest. */
static void step_back(struct replay *replay, unsigned at)
{
	const struct instruction *instruction = instruction_at(replay, at);
	const struct register_effect *effect = &instruction->effect;
	struct registers *before = &replay->before[at], *after = before + 1;
	uint64_t offset;

	*before = *after;
	before->known &= ~instruction->changes;
	if (effect->kind == EFFECT_COMPUTE && effect->value.mask == UINT64_MAX &&
	    effect->value.base != NO_REGISTER && !registers_know(before, effect->value.base) &&
	    registers_know(after, effect->target) &&
	    offset_of(replay, &effect->value, before, &offset))
		registers_set(before, effect->value.base, after->values[effect->target] - offset);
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
	if (instruction_at(replay, at)->repeats &&
	    !(registers_know(registers, counter) && registers->values[counter]))
		return 0;
	return addr + (operand->thread_local ? thread_pointer : 0);
}

static void find_addresses(struct replay *replay, unsigned at)
{
	const struct instruction *instruction = instruction_at(replay, at);

	replay->addrs[at][0] =
		instruction->has_operand ? address_of(replay, at, &instruction->operand) : 0;
	replay->addrs[at][1] =
		instruction->has_second ? address_of(replay, at, &instruction->second) : 0;
}

static uint64_t stack_pointer(const struct replay *replay)
{
	return replay->input->snapshot->registers.values[replay->input->set->stack_pointer];
}

static bool is_in_frame(const struct replay *replay, const struct memory_operand *operand,
			uint64_t addr)
{
	const struct instruction_set *set = replay->input->set;

	return operand->address.base == set->stack_pointer ||
	       (operand->address.base == set->frame_pointer &&
		addr + RED_ZONE_BYTES - stack_pointer(replay) < LARGEST_FRAME_BYTES);
}

static bool stores(const struct instruction *instruction)
{
	return instruction->operand.writes || instruction->second.writes;
}

/* 0 if unknown. */
static uint64_t store_address(const struct replay *replay, unsigned at)
{
	const struct instruction *instruction = instruction_at(replay, at);

	return instruction->repeats || instruction->operand.masked ?
		       0 :
		       replay->addrs[at][!instruction->operand.writes];
}

static bool store_hits_slot(const struct replay *replay, unsigned store, unsigned load)
{
	const struct instruction *instruction = instruction_at(replay, store);
	uint64_t addr = store_address(replay, store), slot = replay->addrs[load][0];
	uint32_t size = MAX(instruction->operand.size, instruction->second.size);

	return addr < slot + instruction_at(replay, load)->operand.size && slot < addr + size;
}

static bool read_stack_copy(const struct replay *replay, unsigned load, uint64_t *value)
{
	struct cursor stack = replay->input->snapshot->stack;
	uint32_t size = instruction_at(replay, load)->operand.size;

	cursor_bytes(&stack, replay->addrs[load][0] - stack_pointer(replay));
	*value = size == 8 ? cursor_u64(&stack) :
		 size == 4 ? cursor_u32(&stack) :
		 size == 2 ? cursor_u16(&stack) :
			     cursor_u8(&stack);
	return !stack.overran;
}

/* Whether the step at @at moved the same slot to or from a register that we know. */
static bool reveals_slot(const struct replay *replay, unsigned at, unsigned load, uint64_t *value)
{
	const struct instruction *instruction = instruction_at(replay, at);
	const struct register_effect *effect = &instruction->effect;
	const struct registers *after = &replay->before[at + 1];

	if (!(effect->kind == EFFECT_LOAD || (effect->kind == EFFECT_STORE && at < load)) ||
	    replay->addrs[at][0] != replay->addrs[load][0] ||
	    instruction->operand.size != instruction_at(replay, load)->operand.size ||
	    !registers_know(after, effect->target))
		return false;
	*value = after->values[effect->target];
	return true;
}

/* Looks for the slot's value in one direction, as far as the first store to it. */
static bool find_slot_value(struct replay *replay, unsigned load, int direction, uint64_t *value)
{
	const struct code_block *block = replay->input->block;
	uint32_t passed = 0;

	for (int at = (int)load + direction;; at += direction) {
		bool at_sample = at + (direction < 0) == block->position;
		bool inside = at >= (int)replay->first && at < block->count;

		if ((at_sample && read_stack_copy(replay, load, value)) ||
		    (inside && reveals_slot(replay, at, load, value))) {
			replay->passed_stores[load] = passed;
			return true;
		}
		if (!inside)
			return false;
		if (stores(instruction_at(replay, at))) {
			if (store_hits_slot(replay, at, load))
				return false;
			passed |= 1u << at;
		}
	}
}

/*
 * What the load at @at read. A store's address may itself depend on that value, so stores of
 * unknown address are passed over for now, and confirm_loads() checks them afterwards.
 */
static bool loaded_value(struct replay *replay, unsigned at, uint64_t *value)
{
	const struct memory_operand *operand = &instruction_at(replay, at)->operand;
	uint64_t addr = replay->addrs[at][0];

	/* By the ABI, the thread pointer points to itself. */
	if (addr && operand->thread_local && addr == replay->input->thread_pointer) {
		*value = addr;
		return true;
	}
	return addr && !(replay->doubted_loads >> at & 1) && is_in_frame(replay, operand, addr) &&
	       (find_slot_value(replay, at, 1, value) || find_slot_value(replay, at, -1, value));
}

/* False if a load passed a store that may have hit its slot. The next run leaves that load out. */
static bool confirm_loads(struct replay *replay)
{
	uint32_t doubted = replay->doubted_loads;

	for (unsigned load = replay->first; load < replay->input->block->count; load++) {
		for (uint32_t rest = replay->passed_stores[load]; rest; rest &= rest - 1) {
			unsigned store = __builtin_ctz(rest);

			if (!store_address(replay, store) || store_hits_slot(replay, store, load))
				replay->doubted_loads |= 1u << load;
		}
	}
	return replay->doubted_loads == doubted;
}

static bool result_of(struct replay *replay, unsigned at, uint64_t *value)
{
	const struct register_effect *effect = &instruction_at(replay, at)->effect;
	const struct formula *formula = &effect->value;

	if (effect->kind == EFFECT_COMPUTE)
		return evaluate(replay, formula, &replay->before[at], value);
	if (effect->kind != EFFECT_LOAD || !loaded_value(replay, at, value))
		return false;
	*value = extend_bits(*value, formula->index_bits, formula->index_signed) & formula->mask;
	return true;
}

/* False if the result contradicts the sampled registers: then control came another way. */
static bool step_forward(struct replay *replay, unsigned at)
{
	const struct instruction *instruction = instruction_at(replay, at);
	struct registers *before = &replay->before[at], *after = before + 1;
	uint64_t value;

	for (uint32_t kept = before->known & ~instruction->changes & ~after->known; kept;
	     kept &= kept - 1)
		registers_set(after, __builtin_ctz(kept), before->values[__builtin_ctz(kept)]);
	find_addresses(replay, at);
	if (!result_of(replay, at, &value))
		return true;
	if (registers_know(after, instruction->effect.target))
		return after->values[instruction->effect.target] == value;
	registers_set(after, instruction->effect.target, value);
	return true;
}

static bool run_once(struct replay *replay)
{
	const struct code_block *block = replay->input->block;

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
			/* Ahead of the IP nothing is known that a result could contradict. */
			assert(at < block->position);
			replay->first = block->position;
			return false;
		}
	}
	return confirm_loads(replay);
}

static void add_access(const struct replay *replay, unsigned at, unsigned which,
		       struct accesses *out)
{
	const struct replay_input *input = replay->input;
	const struct instruction *instruction = instruction_at(replay, at);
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
		.in_frame = is_in_frame(replay, operand, addr),
	};
}

void replay_block(const struct replay_input *input, struct accesses *out)
{
	struct replay replay;

	assert(input->block->position <= input->block->count);
	/* Not zeroed: it is large, and each run fills in what it uses. */
	replay.input = input;
	replay.first = 0;
	replay.doubted_loads = 0;
	while (!run_once(&replay))
		;
	out->count = 0;
	out->join = input->block->join;
	for (unsigned at = replay.first; at < input->block->count; at++) {
		if (instruction_at(&replay, at)->has_operand)
			add_access(&replay, at, 0, out);
		if (instruction_at(&replay, at)->has_second)
			add_access(&replay, at, 1, out);
	}
}
