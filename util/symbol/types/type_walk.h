// SPDX-License-Identifier: GPL-2.0-only
/* Visits the parts of an object that lie in a range of its bytes. The work is bounded. */
#pragma once

#include "util/base/buffer.h"
#include "util/symbol/types/type.h"

struct type_step {
	const struct data_type *parent;
	uint64_t parent_offset;
	const struct data_member *member; /* NULL in an array */
	uint64_t index;
};

struct type_leaf {
	const struct data_type *type;
	uint64_t offset, size;
	uint64_t run; /* how many elements of an array it stands for: bytes are taken together */
	const struct type_step *steps; /* from the object down; they last until the visit returns */
	size_t step_count;
};

struct type_walk {
	uint64_t from, to;
	bool to_scalars; /* also open the types that are shown whole */
	bool (*visit)(void *context, const struct type_leaf *leaf); /* false stops the walk */
	void *context;
};

/* An object @size bytes long, of which a last, flexible member takes what @type does not. */
void type_walk(const struct type_walk *walk, const struct data_type *type, uint64_t size);

/* The scalar or pointer that starts at @offset, or NULL; also if a union offers several sizes. */
const struct data_type *type_scalar_at(const struct data_type *type, uint64_t offset);

/* Appends ".member" or "[3]"; nothing for a base class and the like. */
void type_step_append(const struct type_step *step, uint64_t run, struct buffer *out);
