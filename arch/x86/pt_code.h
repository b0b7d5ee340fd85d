// SPDX-License-Identifier: GPL-2.0-only
/* The traced programs' code, cut into the blocks that the control flow moves between. */
#pragma once

#include <pthread.h>

#include "util/machine/machine.h"

struct symbol_options;

/* The binaries of a recording, which all threads share. Missing and stale ones become @notes. */
struct pt_binaries {
	pthread_mutex_t lock;
	struct symbols *symbols;
	struct notes notes;
};

/* @options may be NULL. */
struct pt_binaries *pt_binaries_new(const struct machine *machine,
				    const struct symbol_options *options);
void pt_binaries_free(struct pt_binaries *binaries);

/* What a block's last instruction does. From PT_EXIT_CONDITIONAL on, only the trace can tell. */
enum pt_exit {
	PT_EXIT_NONE,
	PT_EXIT_JUMP,
	PT_EXIT_CALL,
	PT_EXIT_CONDITIONAL,
	PT_EXIT_RETURN,
	PT_EXIT_INDIRECT_JUMP,
	PT_EXIT_INDIRECT_CALL,
	PT_EXIT_FAR_CALL, /* also a system call or a software interrupt */
	PT_EXIT_FAR_RETURN,
};

enum {
	PT_BLOCK_MAX = 16 /* instructions; each has at most 15 bytes, so an offset fits in one */
};

/* Instructions in a row, of which only the last may branch. */
struct pt_code_block {
	struct pt_code_key {
		uint64_t ip;
		uint64_t place; /* the mapping's address, plus the mode's bits / 32 */
	} key;
	uint64_t target; /* of a direct branch */
	uint8_t offsets[PT_BLOCK_MAX + 1]; /* of each instruction, and of the end */
	uint8_t count; /* 0 if there is no code */
	uint8_t exit; /* enum pt_exit */
};

static inline uint64_t pt_code_block_ip(const struct pt_code_block *block, unsigned position)
{
	return block->key.ip + block->offsets[position];
}

/* The position of the instruction at @ip, or the block's count if it has none there. */
unsigned pt_code_block_find(const struct pt_code_block *block, uint64_t ip);

/* One thread's cache of blocks. Set @binaries and zero the rest. */
struct pt_code {
	struct pt_binaries *binaries;
	struct hash_table blocks;
};

/* @bits is 16, 32 or 64. The block lasts until the next call. NULL if there is no code at @ip. */
const struct pt_code_block *pt_code_find(struct pt_code *code, const struct mapping *mapping,
					 uint64_t ip, unsigned bits);

void pt_code_fini(struct pt_code *code);
