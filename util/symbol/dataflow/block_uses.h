// SPDX-License-Identifier: GPL-2.0-only
/* Follows a new block forward from the call that returned it, and notes the types it is given. */
#pragma once

#include "util/symbol/dataflow/code_facts.h"

enum {
	MAX_BLOCK_USES = 16
};

struct block_use {
	const struct data_type *type;
	uint64_t offset; /* of the first element, behind the count that new[] may keep */
	bool may_be_array; /* else the use may be of the block's first member or base alone */
	const char *alias; /* and @sequence: as in struct pointed_object */
	const struct data_type *sequence;
};

struct block_uses {
	struct block_use list[MAX_BLOCK_USES];
	size_t count;
	bool from_container; /* the library says what it allocates */
	bool is_returned; /* so the caller's code may say more */
};

/* @return_address is the binary's own, and lies in @facts->function. */
void block_uses_find(struct block_uses *uses, const struct code_facts *facts,
		     uint64_t return_address);

enum block_shape {
	SHAPE_ANY,
	SHAPE_SINGLE, /* from a plain new: one object, unless a container asked for it */
	SHAPE_COUNTED, /* from new[]: a count may come first */
};

struct block_type {
	const struct data_type *type; /* of the block or of its elements; or NULL */
	uint64_t offset; /* of the first */
	const char *alias; /* and @sequence: as in struct pointed_object */
	const struct data_type *sequence;
};

/* The largest of the types that fit a block of @size bytes. */
struct block_type block_uses_choose(const struct block_uses *uses, uint64_t size,
				    enum block_shape shape);
