// SPDX-License-Identifier: GPL-2.0-only
/* What replay.c, which follows registers, shares with replay_frame.c, which follows the stack. */
#pragma once

#include "util/record/soft/resolve/replay.h"

/* Arrays and sets of bits go by the position in the block. */
struct replay {
	const struct replay_input *input;
	unsigned first; /* earlier steps turned out not to have run */
	struct registers before[BLOCK_STEPS + 1];
	uint64_t addrs[BLOCK_STEPS][2]; /* of the two operands; 0 if unknown */
	uint32_t passed_stores[BLOCK_STEPS]; /* those that a load's value assumes to be elsewhere */
	uint32_t doubted_loads;
};

static inline const struct instruction *replay_instruction(const struct replay *replay, unsigned at)
{
	return &replay->input->block->steps[at]->instruction;
}

static inline bool registers_know(const struct registers *registers, int number)
{
	return registers->known >> number & 1;
}

bool replay_is_in_frame(const struct replay *replay, const struct memory_operand *operand,
			uint64_t addr);

/*
 * What the load at @at read. A store's address may itself hang on that value, so stores of unknown
 * address are passed over for now, and replay_confirm_loads() has the last word.
 */
bool replay_loaded_value(struct replay *replay, unsigned at, uint64_t *value);

/* False if a load passed a store that may have hit its slot. The next run leaves that load out. */
bool replay_confirm_loads(struct replay *replay);
