// SPDX-License-Identifier: GPL-2.0-only
/* What is known of a register's content: a base, plus @offset, plus some multiple of @stride. */
#pragma once

#include "util/code/instruction.h"
#include "util/symbol/dataflow/pointer_target.h"

enum value_base {
	BASE_ZERO, /* a plain number; with a stride of 1, anything at all */
	BASE_IMAGE, /* an address in the binary */
	BASE_THREAD, /* the thread pointer */
	BASE_TLS, /* the binary's thread-local block */
	BASE_OBJECT, /* an object of a known type */
	BASE_VTABLE, /* the vtable of such an object */
	BASE_DISTANCE, /* how far it is from some object to its virtual base, which is @object */
	BASE_ITSELF, /* its own earlier content, one turn of a loop ago */
};

struct value {
	enum value_base base;
	uint64_t offset; /* wraps, as the register does */
	int64_t stride;
	/* Which unknown number the stride multiplies, so that i + 2 * i gives 3 * i; or 0. */
	uint64_t unknown;
	struct pointed_object object; /* for BASE_OBJECT and the two after it */
};

/* A value of which nothing is known but its identity, which may be 0. */
static inline struct value value_unknown(uint64_t identity)
{
	return (struct value){ .stride = 1, .unknown = identity };
}

/* What register @number held when the function was entered. */
static inline struct value value_of_argument(int number)
{
	return value_unknown(~(uint64_t)number);
}

/* The register for which @value is value_of_argument() plus its offset; or NO_REGISTER. */
static inline int value_argument_register(const struct value *value)
{
	return value->base == BASE_ZERO && value->stride == 1 && ~value->unknown < REGISTER_COUNT ?
		       (int)~value->unknown :
		       NO_REGISTER;
}

struct value value_add(struct value a, struct value b);
struct value value_scale(struct value value, int64_t factor);
struct value value_multiply(struct value a, struct value b);

/* What holds whichever of two paths was taken. */
struct value value_merge(struct value a, struct value b);
