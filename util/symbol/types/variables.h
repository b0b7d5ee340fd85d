// SPDX-License-Identifier: GPL-2.0-only
/* A binary's global, static and thread-local variables: from its symbols, typed by its DWARF. */
#pragma once

#include "util/symbol/binary.h"
#include "util/symbol/dwarf/unit.h"
#include "util/symbol/types/type_reader.h"

struct variable {
	const char *name, *module;
	const char *declaration, *declared_at; /* or NULL */
	const struct data_type *type; /* or NULL */
	uint64_t address, size; /* in its binary, or in that binary's thread-local block */
	struct declaration_site declared;
	uint32_t alignment; /* that its declaration or type asks for; 0 without DWARF */
	bool is_library; /* the linker's, a runtime's or a system library's */
};

struct variables {
	struct hash_table known;
};

struct variable_query {
	struct binary *binary;
	bool is_tls; /* addresses are then offsets in the binary's block */
	const struct compile_unit *likely_unit; /* is asked first; may be NULL */
};

/* The first variable that has a byte from @from up to @to, or NULL. */
const struct variable *variables_first(struct variables *variables,
				       const struct variable_query *query, uint64_t from,
				       uint64_t to);

void variables_fini(struct variables *variables);
