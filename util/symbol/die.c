// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/die.h"

#include <inttypes.h>
#include <string.h>

Dwarf_Die *die_first_child(Dwarf_Die *parent, Dwarf_Die *child)
{
	return dwarf_child(parent, child) ? NULL : child;
}

Dwarf_Die *die_next_sibling(Dwarf_Die *die)
{
	const char *before = die->addr;

	return dwarf_siblingof(die, die) || (const char *)die->addr <= before ? NULL : die;
}

uint64_t die_number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise)
{
	Dwarf_Attribute found;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &value) ? otherwise :
										       value;
}

const char *die_text(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;

	return dwarf_formstring(dwarf_attr_integrate(die, attribute, &found));
}

Dwarf_Die *die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target)
{
	Dwarf_Attribute found;

	return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &found), target);
}

const char *die_linkage_name(Dwarf_Die *die)
{
	const char *name = die_text(die, DW_AT_linkage_name);

	return name ? name : die_text(die, DW_AT_MIPS_linkage_name);
}

Dwarf_Die *die_type(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Die whole;

	if (!die_follow(die, DW_AT_type, type))
		return NULL;
	if (die_follow(type, DW_AT_signature, &whole))
		*type = whole;
	return type;
}

uint32_t die_alignment(Dwarf_Die *die, uint32_t otherwise)
{
	uint32_t alignment = die_number(die, DW_AT_alignment, 0);

	return alignment && !(alignment & (alignment - 1)) ? alignment : otherwise;
}

/* dwarf_decl_file() takes file 0 for none, but from DWARF 5 on it is the unit's own. */
const char *die_file(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;
	Dwarf_Word position;
	Dwarf_Half version;
	Dwarf_Die unit;
	Dwarf_Files *files;

	if (dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &position) ||
	    !dwarf_cu_die(found.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
	    (!position && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL))
		return NULL;
	return dwarf_filesrc(files, position, NULL, NULL);
}

const char *declaration_site_text(struct declaration_site site, struct arena *arena)
{
	return site.path ? arena_printf(arena, "%s:%" PRIu32, basename(site.path), site.line) :
			   NULL;
}

enum source_language die_language(Dwarf_Die *die, enum source_language otherwise)
{
	Dwarf_Die root;

	switch (dwarf_diecu(die, &root, NULL, NULL) ? dwarf_srclang(&root) : -1) {
	case -1:
		return otherwise;
	case DW_LANG_C_plus_plus:
	case DW_LANG_C_plus_plus_03:
	case DW_LANG_C_plus_plus_11:
	case DW_LANG_C_plus_plus_14:
		return LANGUAGE_CXX;
	case DW_LANG_Rust:
		return LANGUAGE_RUST;
	case DW_LANG_Go:
		return LANGUAGE_GO;
	case DW_LANG_Fortran77:
	case DW_LANG_Fortran90:
	case DW_LANG_Fortran95:
	case DW_LANG_Fortran03:
	case DW_LANG_Fortran08:
		return LANGUAGE_FORTRAN;
	case DW_LANG_Java:
		return LANGUAGE_JAVA;
	default:
		return LANGUAGE_C;
	}
}
