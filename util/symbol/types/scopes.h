// SPDX-License-Identifier: GPL-2.0-only
/* The namespaces and classes around a DWARF entry, which has no link to its parent. */
#pragma once

#include "util/base/buffer.h"
#include "util/base/hash.h"
#include "util/symbol/die.h"

struct scopes {
	struct hash_table units; /* each is indexed on first use */
};

/* Appends "std::chrono::" or the like. Returns whether the innermost scope is a class. */
bool scopes_append(struct scopes *scopes, Dwarf_Die *die, struct buffer *out);

void scopes_fini(struct scopes *scopes);
