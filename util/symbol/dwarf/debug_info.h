// SPDX-License-Identifier: GPL-2.0-only
/* The DWARF of one binary. A unit is read only when an address leads to it. */
#pragma once

#include "util/base/hash.h"
#include "util/base/notes.h"
#include "util/symbol/dwarf/split_units.h"
#include "util/symbol/dwarf/unit.h"
#include "util/symbol/dwarf/unpacked.h"

struct debug_info {
	const struct elf_file *file; /* the given one, or that of @unpacked */
	struct unpacked unpacked;
	uint64_t code_start, code_end; /* of the whole binary */
	const char *name; /* the binary's path, as recorded */
	struct notes *notes;
	bool is_faulty; /* a warning says that it is damaged or unsupported */
	Dwarf *dwarf, *shared;
	struct elf_file shared_strings; /* holds @shared if dwz shared no entries */
	struct split_units split_units;
	struct spans code; /* values are offsets of units' root entries */
	bool code_complete; /* also has the units that .debug_aranges leaves out */
	/* Addresses that may be variables': global, then thread-local. Values are as in @code. */
	struct spans variables[2];
	bool variables_searched[2];
	struct hash_table units; /* those that were read */
};

/* NULL, with a note, if the DWARF is unreadable. The arguments must outlive the result. */
struct debug_info *debug_info_new(const struct elf_file *file, const char *name, const char *symfs,
				  struct notes *notes);

/* Supplies the file into which dwz moved what several binaries share. */
bool debug_info_attach(struct debug_info *info, const struct elf_file *shared);

/* The unit whose root entry is at @offset, or NULL. It lives as long as @info. */
const struct compile_unit *debug_info_unit(struct debug_info *info, uint64_t offset);

/* The unit with the code at @address, or NULL. @info may be NULL. */
const struct compile_unit *debug_info_unit_of_code(struct debug_info *info, uint64_t address);

/* The entry that defines @variable of @image, or NULL. */
Dwarf_Die *debug_info_variable(struct debug_info *info, const struct elf_file *image,
			       const struct linked_variable *variable);

/* Where the source declares @die. */
struct declaration_site debug_info_declaration(struct debug_info *info, Dwarf_Die *die,
					       struct arena *arena);

void debug_info_free(struct debug_info *info);
