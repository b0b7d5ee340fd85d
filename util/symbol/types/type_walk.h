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

/* The same scalar, and what holds it. Any of these may be NULL. */
struct scalar_place {
	const struct data_type *type;
	const struct data_member *member; /* that the scalar is */
	const struct data_type *sequence; /* the vector or slice that it is a part of */
	const char *sequence_name; /* of the member that this is */
};

struct scalar_place type_scalar_place(const struct data_type *type, uint64_t offset);

/* Some steps of a leaf, to be spelt. */
struct type_path {
	const struct type_leaf *leaf;
	size_t first, end;
	size_t open_step; /* counted from 1: an array whose index is unknown; or 0 */
	bool hides_indices; /* every index is unknown */
};

/* Appends ".stats[3].hits" or "%stats(4)%hits". A base class and the like add nothing. */
void type_path_append(const struct type_path *path, struct buffer *out);
