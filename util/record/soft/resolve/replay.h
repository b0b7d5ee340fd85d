// SPDX-License-Identifier: GPL-2.0-only
/*
 * Works out the addresses that a block accesses from one view of its thread, by running the block
 * backwards and forwards from there. What does not follow for certain stays unknown.
 */
#pragma once

#include "util/code/code_block.h"
#include "util/record/soft/resolve/snapshot.h"

struct access {
	uint64_t ip;
	uint64_t addr; /* 0 if unknown */
	uint32_t size; /* 0 under a mask */
	int distance; /* in instructions from the IP; negative if it has run */
	bool reads, writes, atomic;
	bool repeats; /* one element of a string instruction */
	bool in_frame; /* in the function's own stack frame */
	bool presumed; /* the address was not traced: see blind_spots.h */
};

/* In the order of the program; of an instruction's two accesses, the main one is first. */
struct accesses {
	struct access items[2 * BLOCK_STEPS];
	size_t count;
	enum join join; /* of the IP */
};

struct replay_input {
	const struct instruction_set *set;
	const struct code_block *block;
	const struct snapshot *snapshot;
	uint64_t bias;
	uint64_t thread_pointer; /* 0 if unknown */
};

void replay_block(const struct replay_input *input, struct accesses *out);
