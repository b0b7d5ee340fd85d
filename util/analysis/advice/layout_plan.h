// SPDX-License-Identifier: GPL-2.0-only
/*
 * What to change so that falsely shared bytes get separate lines, in no language's syntax. The
 * sentence of advice and the patch are both made from it. It points into the details of the
 * finding's lines and into an arena.
 */
#pragma once

#include "util/symbol/types/type.h"

enum change_kind {
	CHANGE_MEMBERS, /* move the @moved members of @type to other lines */
	CHANGE_TYPE, /* make each value of @type, a struct of the user's, fill whole lines */
	CHANGE_ELEMENTS, /* the same for the elements of the array @type, which are no such struct
			  */
	CHANGE_RUNS, /* @type is too long to pad: divide it among the threads by lines */
	CHANGE_VARIABLE, /* start @object on a line */
	CHANGE_PADDED_VARIABLE, /* also keep what follows it off its last line */
	CHANGE_BLOCK, /* allocate @object in whole lines */
	CHANGE_UNNAMED, /* the data has no declaration that we could name */
	CHANGE_KIND_COUNT,
};

/* What the change moves apart. A plan lists its changes in this order. */
enum change_reason {
	REASON_ELEMENTS,
	REASON_ARRAY_START, /* elements that fill whole lines, in an array that starts inside one */
	REASON_MEMBERS,
	REASON_STRUCT_START, /* members that are apart if only their struct starts a line */
	REASON_LIBRARY, /* the user's data, from that of the library type that holds it */
	REASON_VARIABLES,
	REASON_BLOCKS,
	REASON_OBJECTS, /* only pointers told of them: they may be elements or blocks */
	REASON_UNNAMED,
	REASON_COUNT,
};

struct layout_change {
	enum change_kind kind;
	enum change_reason reason;
	enum source_language language;
	const struct line_object *object; /* in which it was seen; NULL for CHANGE_UNNAMED */
	const struct data_type *type; /* NULL if the change is to @object alone */
	bool *moved; /* for CHANGE_MEMBERS: one for each member of @type */
	/* For CHANGE_ELEMENTS: the member of @owner that is the array; NULL if @object is. */
	const struct data_type *owner;
	const struct data_member *holder;
	uint64_t size_before, size_after; /* of the struct, element or object; 0 if unknown */
};

enum {
	PLAN_MAX_CHANGES = 16
};

struct layout_plan {
	uint32_t line_size;
	bool in_kernel;
	size_t count; /* 0 where no change of layout helps */
	struct layout_change changes[PLAN_MAX_CHANGES];
};

/* How a language lets one control the layout. */
enum layout_means {
	MEANS_ALIGN, /* a member can be made to start a line, and the later ones follow it */
	MEANS_WRAP, /* the compiler orders the members, but one can be given whole lines */
	MEANS_PAD, /* nothing can be aligned, so only a gap of a whole line keeps bytes apart */
};

static inline enum layout_means layout_means_of(enum source_language language)
{
	switch (language) {
	case LANGUAGE_C:
	case LANGUAGE_CXX:
		return MEANS_ALIGN;
	case LANGUAGE_RUST:
		return MEANS_WRAP;
	default:
		return MEANS_PAD;
	}
}

/* Whether the user can change the layout in the type's own declaration. */
static inline bool is_users_struct(const struct data_type *type)
{
	return type && type_is_record(type) && !type->is_library;
}
