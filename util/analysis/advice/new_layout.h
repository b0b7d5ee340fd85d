// SPDX-License-Identifier: GPL-2.0-only
/* The sizes and offsets that a compiler would give types once a plan is carried out. */
#pragma once

#include "util/analysis/advice/layout_plan.h"
#include "util/base/hash.h"

/* Set @plan and zero the rest. Answers are cached, so the plan must not change meanwhile. */
struct new_layout {
	const struct layout_plan *plan;
	struct hash_table shapes;
	struct arena arena;
};

struct type_shape {
	uint64_t size, alignment;
	bool is_changed; /* by a change to it or to a type inside it */
	uint64_t stride; /* of an array */
	const uint64_t *offsets; /* of a changed struct's members */
};

struct type_shape new_layout_shape(struct new_layout *layout, const struct data_type *type);

/* Where the byte that is now at @offset of @type will be. */
uint64_t new_layout_offset(struct new_layout *layout, const struct data_type *type,
			   uint64_t offset);

void new_layout_fini(struct new_layout *layout);

/* The member or element that holds a byte, in the present layout. */
struct type_part {
	const struct data_type *type; /* NULL in a hole, a union or what is only used whole */
	uint64_t index, start;
};

struct type_part type_part_at(const struct data_type *type, uint64_t offset);
