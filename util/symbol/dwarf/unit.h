// SPDX-License-Identifier: GPL-2.0-only
/* One compilation unit of DWARF, read once to learn where its functions and variables lie. */
#pragma once

#include "util/symbol/dwarf/stand_in.h"
#include "util/symbol/spans.h"

struct compile_unit {
	Dwarf_Die root; /* of the .dwo file, where the unit was split off into one */
	Dwarf_Die skeleton; /* in the binary; the same as @root unless the unit was split */
	Dwarf_Die lines; /* the root entry whose line table to use */
	struct stand_in split_stand_in, lines_stand_in; /* hold @root and @lines, where needed */
	bool has_types;
	bool is_lines_only; /* it has no types, although it was read whole */
	/* Values are positions in @dies. A variable's span is its first byte. */
	struct spans functions;
	struct spans variables[2]; /* global, then thread-local */
	ARRAY(Dwarf_Die) dies;
};

/* Reads the entries under @unit->root. False if that fails; what could be read is kept. */
bool unit_index(struct compile_unit *unit);

/* Where the compiler ran, or NULL. */
const char *unit_folder(const struct compile_unit *unit);

/* The entry that @spans, one of the unit's own, has at @address; or NULL. */
Dwarf_Die *unit_find(const struct compile_unit *unit, const struct spans *spans, uint64_t address);

/* A variable as the symbol table has it. */
struct linked_variable {
	const char *symbol;
	uint64_t address; /* or thread-local offset */
	bool is_tls;
};

/* The fixed address, or thread-local offset, of the variable @die. False if it has none. */
bool unit_variable_address(Dwarf_Die *die, uint64_t *address, bool *is_tls);

/* Its entry, or that of a Fortran common block, if the unit defines it; or NULL. */
Dwarf_Die *unit_find_variable(const struct compile_unit *unit,
			      const struct linked_variable *variable);

/* Adds the code of @die to @spans. False if that cannot be read. */
bool spans_add_code(struct spans *spans, Dwarf_Die *die, uint64_t value);

/* The function at @address, then each call inlined there, outermost first. Returns how many. */
size_t unit_functions_at(const struct compile_unit *unit, uint64_t address,
			 Dwarf_Die functions[DIE_MAX_DEPTH]);

void unit_fini(struct compile_unit *unit);
