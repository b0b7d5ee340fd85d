// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/types/type_reader.h"

#include "util/base/scoped.h"

enum {
	MAX_DIMENSIONS = 16,
	/* No scalar needs more. */
	MAX_NATURAL_ALIGNMENT = 16,
};

struct type_link {
	Dwarf_Die pointer;
};

struct known_type {
	uint64_t key; /* the entry's address */
	const struct data_type *type;
};

static const struct data_type unknown_type = { .name = "void", .alignment = 1, .is_whole = true };

static void make_scalar(struct data_type *type, enum type_kind kind, uint64_t size)
{
	type->kind = size ? kind : TYPE_UNKNOWN;
	type->size = size;
	type->alignment = size ? MIN(size & -size, MAX_NATURAL_ALIGNMENT) : 1;
}

static void read_pointer(struct type_reader *reader, Dwarf_Die *die, struct data_type *type)
{
	uint8_t address_size = 0;
	Dwarf_Die root;

	dwarf_diecu(die, &root, &address_size, NULL);
	make_scalar(type, TYPE_POINTER, address_size);
	type->pointee = ARENA_NEW(reader->arena, struct type_link, 1);
	type->pointee->pointer = *die;
}

static uint64_t dimension_of(Dwarf_Die *subrange)
{
	return die_number(subrange, DW_AT_count,
			  die_number(subrange, DW_AT_upper_bound, UINT64_MAX) + 1);
}

static const struct data_type *read_array(struct type_reader *reader, Dwarf_Die *die,
					  enum source_language language)
{
	const struct data_type *type = type_of(reader, die, language);
	uint64_t dimensions[MAX_DIMENSIONS];
	size_t count = 0;

	DIE_FOR_EACH_CHILD(child, die)
		if (dwarf_tag(child) == DW_TAG_subrange_type && count < MAX_DIMENSIONS)
			dimensions[count++] = dimension_of(child);
	if (!count)
		return &unknown_type;
	while (count--)
		type = type_array(type, dimensions[count], reader->arena);
	return type;
}

/* The aliases inside classes (value_type, pointer) say less than what they stand for. */
static bool is_member_alias(struct type_reader *reader, Dwarf_Die *die,
			    enum source_language language)
{
	SCOPED(buffer) scope = { 0 };

	return language == LANGUAGE_CXX && scopes_append(&reader->scopes, die, &scope);
}

static void read_layout(struct type_reader *reader, Dwarf_Die *die, struct data_type *type)
{
	enum source_language language = type->language;
	uint64_t size = die_number(die, DW_AT_byte_size, 0);

	switch (dwarf_tag(die)) {
	case DW_TAG_typedef:
		*type = *type_of(reader, die, language);
		if (!is_member_alias(reader, die, language))
			type->name = type_name(reader, die, language);
		return;
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		read_pointer(reader, die, type);
		break;
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		type->name = type_name(reader, die, language);
		if (!dwarf_hasattr(die, DW_AT_declaration))
			type_read_members(reader, die, type);
		return;
	default:
		make_scalar(type, TYPE_SCALAR, size);
	}
	type->name = type_name(reader, die, language);
}

static const struct data_type *read_type(struct type_reader *reader, Dwarf_Die *die,
					 enum source_language language)
{
	switch (dwarf_tag(die)) {
	case DW_TAG_const_type:
	case DW_TAG_volatile_type:
	case DW_TAG_restrict_type:
	case DW_TAG_atomic_type:
		return type_of(reader, die, language);
	case DW_TAG_array_type:
		return read_array(reader, die, language);
	default:
		break;
	}
	struct data_type *type = arena_copy(reader->arena, &unknown_type, 1, sizeof(*type));

	type->language = language;
	read_layout(reader, die, type);
	type->alignment = die_alignment(die, type->alignment);
	return type;
}

const struct data_type *type_of(struct type_reader *reader, Dwarf_Die *owner,
				enum source_language language)
{
	Dwarf_Die die;

	if (!die_type(owner, &die) || reader->depth > DIE_MAX_DEPTH)
		return &unknown_type;
	uint64_t key = (uintptr_t)die.addr;
	struct known_type *known = HASH_INSERT(&reader->known, struct known_type, &key);

	if (known->type)
		return known->type;
	/* What a type that contains itself will find. */
	known->type = &unknown_type;
	reader->depth++;
	const struct data_type *type = read_type(reader, &die, die_language(&die, language));

	reader->depth--;
	return HASH_FIND(&reader->known, struct known_type, &key)->type = type;
}

const struct data_type *type_pointee(struct type_reader *reader, const struct data_type *pointer)
{
	return type_of(reader, &pointer->pointee->pointer, pointer->language);
}

const struct data_type *type_parameter(struct type_reader *reader, Dwarf_Die *owner,
				       enum source_language language)
{
	DIE_FOR_EACH_CHILD(child, owner)
		if (dwarf_tag(child) == DW_TAG_template_type_parameter)
			return type_of(reader, child, language);
	return &unknown_type;
}

void type_reader_fini(struct type_reader *reader)
{
	hash_table_fini(&reader->known);
	scopes_fini(&reader->scopes);
}
