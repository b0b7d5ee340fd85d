// SPDX-License-Identifier: GPL-2.0-only
/* A type's name as its language writes it. Qualifiers are left out. */
#include "util/symbol/types/type_reader.h"

#include "util/base/scoped.h"

static const char *keyword_of(int tag)
{
	switch (tag) {
	case DW_TAG_structure_type:
		return "struct";
	case DW_TAG_class_type:
		return "class";
	case DW_TAG_union_type:
		return "union";
	case DW_TAG_enumeration_type:
		return "enum";
	default:
		return NULL;
	}
}

static void append_name(struct type_reader *reader, Dwarf_Die *die, enum source_language language,
			int depth, struct buffer *out);

/* A pointer, array, function or qualifier, which has only the name of what it is made from. */
static void append_derived(struct type_reader *reader, Dwarf_Die *die,
			   enum source_language language, int depth, struct buffer *out)
{
	int tag = dwarf_tag(die);
	Dwarf_Die inner;

	if (depth < DIE_MAX_DEPTH && die_type(die, &inner))
		append_name(reader, &inner, language, depth + 1, out);
	else
		buffer_add_text(out, "void");
	if (tag == DW_TAG_pointer_type)
		buffer_add_text(out, out->size && out->bytes[out->size - 1] == '*' ? "*" : " *");
	else if (tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type)
		buffer_add_text(out, " &");
	else if (tag == DW_TAG_array_type)
		buffer_add_text(out, "[]");
	else if (tag == DW_TAG_subroutine_type)
		buffer_add_text(out, "()");
}

static void append_name(struct type_reader *reader, Dwarf_Die *die, enum source_language language,
			int depth, struct buffer *out)
{
	const char *name = die_text(die, DW_AT_name), *keyword = keyword_of(dwarf_tag(die));

	if (!name && !keyword) {
		append_derived(reader, die, language, depth, out);
		return;
	}
	if (keyword && (!name || language == LANGUAGE_C))
		buffer_printf(out, "%s ", keyword);
	else if (language == LANGUAGE_CXX)
		scopes_append(&reader->scopes, die, out);
	buffer_add_text(out, name ? name : "{...}");
}

const char *type_name(struct type_reader *reader, Dwarf_Die *die, enum source_language language)
{
	SCOPED(buffer) name = { 0 };

	append_name(reader, die, language, 0, &name);
	return arena_strdup(reader->arena, buffer_text(&name));
}
