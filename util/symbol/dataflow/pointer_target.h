// SPDX-License-Identifier: GPL-2.0-only
/* A place in an object, reached through a pointer whose type DWARF gives. */
#pragma once

#include "util/symbol/dwarf/die.h"
#include "util/symbol/types/type.h"

enum pointer_origin {
	ORIGIN_VARIABLE, /* @name is the variable's */
	ORIGIN_MEMBER, /* it is that of the struct from which the pointer was loaded */
	ORIGIN_RESULT, /* it is that of the function that returned the pointer */
	ORIGIN_CAPTURE, /* it is that of a local variable of another function */
};

struct pointed_object {
	const struct data_type *type;
	enum pointer_origin origin;
	const char *name; /* or NULL */
	bool is_local; /* the object is the variable @name itself */
	bool may_be_array; /* an offset beyond its size may mean a following element */
	Dwarf_Die variable; /* if it is local */

	/* What the code calls it: a reference to it, or the vector of which it is an element. */
	const char *alias; /* or NULL */
	const struct data_type *sequence; /* that vector or array, or NULL */
	bool alias_is_pointer; /* @alias is a member that points to it */
};

struct pointer_target {
	struct pointed_object object;
	uint64_t offset; /* of the access in the object */
	int64_t stride; /* of an index that is added to it, or 0 */
	bool in_array; /* the code treats the object as one of several in a row */
	size_t index_step; /* if not 0: that step of the path is an array, indexed at run time */
	struct declaration_site declared; /* of a local variable */
};

/* Brings @target's offset into its type, for an access of @size bytes. False if it does not fit. */
bool pointer_target_settle(struct pointer_target *target, uint32_t size);
