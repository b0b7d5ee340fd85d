// SPDX-License-Identifier: GPL-2.0-only
/* Turns DWARF into struct data_type, each type once. A damaged or cyclic one is TYPE_UNKNOWN. */
#pragma once

#include "util/symbol/types/definitions.h"
#include "util/symbol/types/type.h"

struct type_reader {
	struct arena *arena; /* holds the types */
	struct debug_info *info;
	struct hash_table known;
	struct scopes scopes;
	struct definitions definitions;
	int depth;
};

/* An entry whose type is read only when it is needed. */
struct type_link {
	struct type_reader *reader;
	Dwarf_Die die;
};

/* The arguments must outlive @reader, which must not move. */
void type_reader_init(struct type_reader *reader, struct debug_info *info,
		      const struct symtab *symtab, struct arena *arena);

/*
 * The type of a variable or member, or what a function returns; never NULL.
 * @language is for the units of dwz, which name none.
 */
const struct data_type *type_of(struct type_reader *reader, Dwarf_Die *owner,
				enum source_language language);

/* The struct, class or union that a user would call @name, or NULL. */
const struct data_type *type_named(struct type_reader *reader, const char *name);

/* What a TYPE_POINTER points to; never NULL. */
const struct data_type *type_pointee(const struct data_type *pointer);

/* The first type parameter of a template or generic; never NULL. */
const struct data_type *type_parameter(struct type_reader *reader, Dwarf_Die *owner,
				       enum source_language language);

void type_reader_fini(struct type_reader *reader);
