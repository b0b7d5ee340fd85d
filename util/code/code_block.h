// SPDX-License-Identifier: GPL-2.0-only
/* The instructions that are sure to run just before and after one instruction. */
#pragma once

#include "util/code/instruction.h"

enum {
	BLOCK_BEFORE = 12,
	BLOCK_AFTER = 8,
	BLOCK_STEPS = BLOCK_BEFORE + 1 + BLOCK_AFTER,
};

struct code_step {
	uint64_t ip; /* without the bias */
	struct instruction instruction;
};

/* A join is an IP that is reached both from the instruction before it and by skipping that. */
enum join {
	JOIN_NONE, /* also the head of a loop */
	JOIN_OF_JUMPS, /* such as the one that enters a loop at its test */
	JOIN_OF_BRANCHES, /* the other way in may be as common, or as slow */
};

struct code_block {
	const struct code_step *steps[BLOCK_STEPS];
	uint8_t count;
	uint8_t position; /* of the instruction at the IP, which has not run yet */
	enum join join;
};
