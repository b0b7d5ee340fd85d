// SPDX-License-Identifier: GPL-2.0-only
/* The layout of a type, as plain data. Types live until symbols_free(). */
#pragma once

#include <string.h>

#include "util/base/arena.h"
#include "util/base/buffer.h"
#include "util/view/line_data.h"

/* No size is larger, so sums of offsets and sizes cannot overflow. */
#define TYPE_MAX_SIZE (UINT64_C(1) << 48)

enum type_kind {
	TYPE_UNKNOWN, /* void, a function, a type that is only declared, or damage */
	TYPE_SCALAR,
	TYPE_POINTER, /* also a reference */
	TYPE_ARRAY,
	TYPE_STRUCT, /* also a class */
	TYPE_UNION,
};

struct data_member {
	const char *name; /* NULL for a base class, an anonymous member or a wrapper's content */
	const struct data_type *type;
	uint64_t offset, size; /* bytes; for a bit-field, those that it touches */
	uint32_t bit_size; /* 0 unless it is a bit-field */
	uint32_t alignment;
	bool is_base;
	struct declaration_site declared;
	struct type_link *captured; /* in a lambda: the local variable that it refers to, or NULL */
};

struct data_type {
	enum type_kind kind;
	const char *name; /* "struct stats", "lreg_args", "std::atomic<long>", "long[4]" */
	const char *declared_at; /* of a struct or union: "server.c:12", or NULL */
	enum source_language language;
	uint64_t size;
	uint32_t alignment; /* as declared, else as its members imply */
	bool is_library; /* the standard library's, so not the user's to change */
	bool is_whole; /* shown as one value, as a scalar, std::atomic<long> or a mutex is */

	const struct data_type *element; /* of an array; also of a Vec, whose pointer is untyped */
	uint64_t count; /* of an array; 0 if it has no bound */

	const struct data_member *members; /* by offset */
	size_t member_count;

	struct type_link *pointee; /* for util/symbol alone */
	struct declaration_site declared; /* of a struct or union */

	/*
	 * A Fortran array is nested as it lies in memory, so its last subscript is outermost. @rank
	 * is how many subscripts this level and those inside it take. If the bounds are known only
	 * at run time there is one level, without a count. Other languages leave both 0.
	 */
	int64_t lower_bound;
	uint32_t rank;

	bool is_reference; /* a pointer that stands for its target: a C++ or Rust reference */
	/* It holds a pointer to a row of elements: a vector, slice or Fortran array descriptor. */
	bool is_sequence;
	/* If it has virtual bases: itself without them, as it is inside a derived class. */
	const struct data_type *as_base;
	const struct virtual_bases *virtual_bases; /* for util/symbol alone */
};

static inline bool type_is_record(const struct data_type *type)
{
	return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
}

/* Each unit has its own copy of a type, and a typedef shares the members of what it names. */
static inline bool type_same(const struct data_type *a, const struct data_type *b)
{
	return a->size == b->size &&
	       (!strcmp(a->name, b->name) || (a->member_count && a->members == b->members));
}

/* The element of an array of any dimension; any other type itself. */
const struct data_type *type_innermost(const struct data_type *type);

/* Of an array, the size of an element in its outermost dimension; else 0. @type may be NULL. */
uint64_t type_element_size(const struct data_type *type);

/* Whether it ends in an array without a bound. */
bool type_is_open_ended(const struct data_type *type);

struct data_type *type_array(const struct data_type *element, uint64_t count, struct arena *arena);

/* Where the last member ends. */
uint64_t type_data_end(const struct data_type *type);

/* Appends "[]", or for a Fortran array of @rank dimensions "(:,:)". */
void type_append_any_index(uint32_t rank, struct buffer *out);

/* "struct stats all[4]", "ALL: [Stats; 4]", "var all [4]stats", "real, dimension(4) :: all". */
const char *type_declaration(const struct data_type *type, const char *name, struct arena *arena);
