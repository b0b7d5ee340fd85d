// SPDX-License-Identifier: GPL-2.0-only
/* Follows a new block forward from the call that returned it, and notes the types it is given. */
#pragma once

#include "util/symbol/dataflow/evidence.h"

enum {
	MAX_BLOCK_USES = 16
};

struct block_use {
	const struct data_type *type;
	uint64_t offset; /* of the first element, behind the count that new[] may keep */
	bool may_be_array; /* else the use may be of the block's first member or base alone */
};

struct block_uses {
	struct block_use list[MAX_BLOCK_USES];
	size_t count;
	bool from_container; /* the library says what it allocates */
	bool is_returned; /* so the caller's code may say more */
};

/* @return_address is the binary's own, and lies in @evidence->function. */
void block_uses_find(struct block_uses *uses, const struct evidence *evidence,
		     uint64_t return_address);

/* The largest of the types that fit the block. */
struct block_type block_uses_choose(const struct block_uses *uses,
				    const struct block_request *block);
