// SPDX-License-Identifier: GPL-2.0-only
/* The namespaces and classes around a DWARF entry, which has no link to its parent. */
#pragma once

#include "util/base/buffer.h"
#include "util/base/hash.h"
#include "util/symbol/dwarf/die.h"

struct scopes {
	struct hash_table units; /* each is indexed on first use */
};

/* Appends "std::chrono::" or the like. Returns whether the innermost scope is a class. */
bool scopes_append(struct scopes *scopes, Dwarf_Die *die, struct buffer *out);

struct class_query {
	const char *name; /* with its scopes */
	bool is_loose; /* as a user types it: the scopes may be left out, or be anonymous */
};

/* The definition of a struct, class or union in the unit of @root, or NULL. */
Dwarf_Die *scopes_find_class(struct scopes *scopes, Dwarf_Die *root,
			     const struct class_query *query);

/*
 * The local variable that a lambda means by @name, given an entry @inner of the lambda. NULL if
 * there is none, or if it is a reference and so stands for something else.
 */
Dwarf_Die *scopes_find_captured(Dwarf_Die *inner, const char *name, Dwarf_Die *found);

void scopes_fini(struct scopes *scopes);
