// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/dwarf/die.h"

#include <inttypes.h>
#include <string.h>

enum {
	MAX_LINKS = 16
};

Dwarf_Die *die_first_child(Dwarf_Die *parent, Dwarf_Die *child)
{
	return dwarf_child(parent, child) ? NULL : child;
}

Dwarf_Die *die_next_sibling(Dwarf_Die *die)
{
	const char *before = die->addr;

	return dwarf_siblingof(die, die) || (const char *)die->addr <= before ? NULL : die;
}

/* libdw 0.188 looks for a target of DWARF 5's form in the wrong file. GNU's has the same bytes. */
static Dwarf_Die *follow_reference(Dwarf_Attribute *reference, Dwarf_Die *target)
{
	if (reference && reference->form == DW_FORM_ref_sup4)
		reference->form = DW_FORM_GNU_ref_alt;
	return dwarf_formref_die(reference, target);
}

/* As dwarf_attr_integrate(), but through follow_reference(). */
static Dwarf_Attribute *find_attribute(Dwarf_Die *die, unsigned attribute, Dwarf_Attribute *found)
{
	Dwarf_Die origin;

	for (int links = 0; die && links < MAX_LINKS; links++) {
		if (dwarf_attr(die, attribute, found))
			return found;
		/* The root of a split unit is completed by its skeleton. */
		if (!dwarf_attr(die, DW_AT_abstract_origin, found) &&
		    !dwarf_attr(die, DW_AT_specification, found))
			return dwarf_tag(die) == DW_TAG_compile_unit ?
				       dwarf_attr_integrate(die, attribute, found) :
				       NULL;
		die = follow_reference(found, &origin);
	}
	return NULL;
}

bool die_has(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;

	return find_attribute(die, attribute, &found);
}

uint64_t die_number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise)
{
	Dwarf_Attribute found;
	Dwarf_Word value;

	return dwarf_formudata(find_attribute(die, attribute, &found), &value) ? otherwise : value;
}

const char *die_text(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found;

	return dwarf_formstring(find_attribute(die, attribute, &found));
}

Dwarf_Die *die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target)
{
	Dwarf_Attribute found;

	return follow_reference(find_attribute(die, attribute, &found), target);
}

const char *die_linkage_name(Dwarf_Die *die)
{
	const char *name = die_text(die, DW_AT_linkage_name);

	return name ? name : die_text(die, DW_AT_MIPS_linkage_name);
}

Dwarf_Die *die_unit_of(Dwarf_Die *die, unsigned attribute, Dwarf_Die *root)
{
	Dwarf_Attribute found;

	return dwarf_cu_die(find_attribute(die, attribute, &found) ? found.cu : die->cu, root, NULL,
			    NULL, NULL, NULL, NULL, NULL);
}

Dwarf_Die *die_peel_type(Dwarf_Die *die, Dwarf_Die *type)
{
	for (int links = 0; links < MAX_LINKS && (die = die_type(die, type)); links++) {
		int tag = dwarf_tag(type);

		if (tag != DW_TAG_typedef && tag != DW_TAG_const_type &&
		    tag != DW_TAG_volatile_type && tag != DW_TAG_restrict_type)
			return type;
	}
	return NULL;
}

Dwarf_Attribute *die_location(Dwarf_Die *die, unsigned attribute, Dwarf_Attribute *found)
{
	Dwarf_Block block;

	if (!dwarf_attr(die, attribute, found))
		return NULL;
	/* Go writes blocks, which libdw refuses from DWARF 4 on. A short one has the same bytes. */
	if (found->form == DW_FORM_block1 && !dwarf_formblock(found, &block) && block.length < 128)
		found->form = DW_FORM_exprloc;
	return found;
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

uint64_t die_unit_size(Dwarf_Die *root)
{
	Dwarf_Off start = dwarf_dieoffset(root) - dwarf_cuoffset(root), next;

	return dwarf_nextcu(dwarf_cu_getdwarf(root->cu), start, &next, NULL, NULL, NULL, NULL) ?
		       0 :
		       next - start;
}

uint32_t die_alignment(Dwarf_Die *die, uint32_t otherwise)
{
	uint32_t alignment = die_number(die, DW_AT_alignment, 0);

	return alignment && !(alignment & (alignment - 1)) ? alignment : otherwise;
}

/* dwarf_decl_file() takes file 0 for none, but from DWARF 5 on it is the unit's own. */
const char *die_file(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute found = { 0 };
	Dwarf_Word position;
	Dwarf_Half version;
	Dwarf_Die unit;
	Dwarf_Files *files;

	if (dwarf_formudata(find_attribute(die, attribute, &found), &position) ||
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
