// SPDX-License-Identifier: GPL-2.0-only
/* Unoptimized code keeps its pointers in the stack frame, which other threads leave alone. */
#include "util/record/soft/resolve/replay_state.h"

enum {
	RED_ZONE_BYTES = 128,
	LARGEST_FRAME_BYTES = 64 << 10,
};

static uint64_t stack_pointer(const struct replay *replay)
{
	return replay->input->snapshot->registers.values[replay->input->set->stack_pointer];
}

bool replay_is_in_frame(const struct replay *replay, const struct memory_operand *operand,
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
	const struct instruction *instruction = replay_instruction(replay, at);

	return instruction->repeats || instruction->operand.masked ?
		       0 :
		       replay->addrs[at][!instruction->operand.writes];
}

static bool store_hits_slot(const struct replay *replay, unsigned store, unsigned load)
{
	const struct instruction *instruction = replay_instruction(replay, store);
	uint64_t addr = store_address(replay, store), slot = replay->addrs[load][0];
	uint32_t size = MAX(instruction->operand.size, instruction->second.size);

	return addr < slot + replay_instruction(replay, load)->operand.size && slot < addr + size;
}

static bool read_stack_copy(const struct replay *replay, unsigned load, uint64_t *value)
{
	struct cursor stack = replay->input->snapshot->stack;
	uint32_t size = replay_instruction(replay, load)->operand.size;

	cursor_bytes(&stack, replay->addrs[load][0] - stack_pointer(replay));
	*value = size == 8 ? cursor_u64(&stack) :
		 size == 4 ? cursor_u32(&stack) :
		 size == 2 ? cursor_u16(&stack) :
			     cursor_u8(&stack);
	return !stack.overran;
}

/* Whether the step at @at moved the same slot to or from a register that we know. */
static bool witnesses(const struct replay *replay, unsigned at, unsigned load, uint64_t *value)
{
	const struct instruction *instruction = replay_instruction(replay, at);
	const struct register_effect *effect = &instruction->effect;
	const struct registers *after = &replay->before[at + 1];

	if (!(effect->kind == EFFECT_LOAD || (effect->kind == EFFECT_STORE && at < load)) ||
	    replay->addrs[at][0] != replay->addrs[load][0] ||
	    instruction->operand.size != replay_instruction(replay, load)->operand.size ||
	    !registers_know(after, effect->target))
		return false;
	*value = after->values[effect->target];
	return true;
}

/* Looks for the slot's value in one direction, as far as the first store to it. */
static bool search(struct replay *replay, unsigned load, int direction, uint64_t *value)
{
	const struct block *block = replay->input->block;
	uint32_t passed = 0;

	for (int at = (int)load + direction;; at += direction) {
		bool at_sample = at + (direction < 0) == block->position;
		bool inside = at >= (int)replay->first && at < block->count;

		if ((at_sample && read_stack_copy(replay, load, value)) ||
		    (inside && witnesses(replay, at, load, value))) {
			replay->passed_stores[load] = passed;
			return true;
		}
		if (!inside)
			return false;
		if (stores(replay_instruction(replay, at))) {
			if (store_hits_slot(replay, at, load))
				return false;
			passed |= 1u << at;
		}
	}
}

bool replay_loaded_value(struct replay *replay, unsigned at, uint64_t *value)
{
	const struct memory_operand *operand = &replay_instruction(replay, at)->operand;
	uint64_t addr = replay->addrs[at][0];

	/* By the ABI, the thread pointer points to itself. */
	if (addr && operand->thread_local && addr == replay->input->thread_pointer) {
		*value = addr;
		return true;
	}
	return addr && !(replay->doubted_loads >> at & 1) &&
	       replay_is_in_frame(replay, operand, addr) &&
	       (search(replay, at, 1, value) || search(replay, at, -1, value));
}

bool replay_confirm_loads(struct replay *replay)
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
