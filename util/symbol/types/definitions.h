// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the definition of a class that a unit only declares. To save space, gcc describes a class
 * with virtual functions only in the unit that has its vtable, and clang any class only where it
 * has a constructor.
 */
#pragma once

#include "util/symbol/dwarf/debug_info.h"
#include "util/symbol/symtab.h"
#include "util/symbol/types/scopes.h"

struct definitions {
	/* The caller sets these, and zeroes the rest. */
	struct debug_info *info;
	const struct symtab *symtab;
	struct scopes *scopes;

	struct hash_table constructors;
	bool constructors_read;
};

/* The entry, or NULL. Unless the query is loose, the search of a large binary is not complete. */
Dwarf_Die *definitions_find(struct definitions *definitions, const struct class_query *query);

void definitions_fini(struct definitions *definitions);
