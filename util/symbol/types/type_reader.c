// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/types/type_reader.h"

#include <ctype.h>

#include "util/base/array.h"
#include "util/base/scoped.h"
#include "util/symbol/standard_library.h"

enum {
	MAX_DIMENSIONS = 16,
	/* No scalar needs more. */
	MAX_NATURAL_ALIGNMENT = 16,
};

struct type_link {
	struct type_reader *reader;
	Dwarf_Die pointer;
};

struct known_type {
	uint64_t key; /* the entry's address */
	const struct data_type *type;
};

static const struct data_type unknown_type = { .name = "void", .alignment = 1, .is_whole = true };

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

/* As its language writes it, without qualifiers. */
static const char *type_name(struct type_reader *reader, Dwarf_Die *die,
			     enum source_language language)
{
	SCOPED(buffer) name = { 0 };

	append_name(reader, die, language, 0, &name);
	return arena_strdup(reader->arena, buffer_text(&name));
}

struct members {
	ARRAY(struct data_member) list;
};

/* False for a virtual base, whose place is known only at run time. */
static bool read_offset(Dwarf_Die *die, uint64_t *offset)
{
	Dwarf_Attribute location;
	Dwarf_Op *ops;
	size_t count;

	*offset = 0;
	if (!dwarf_attr(die, DW_AT_data_member_location, &location))
		return true;
	if (dwarf_getlocation(&location, &ops, &count) || count != 1)
		return false;
	*offset = ops->number;
	return ops->atom == DW_OP_plus_uconst;
}

static bool is_big_endian(Dwarf_Die *die)
{
	const char *identity = elf_getident(dwarf_getelf(dwarf_cu_getdwarf(die->cu)), NULL);

	return identity && identity[EI_DATA] == ELFDATA2MSB;
}

static void place_bit_field(Dwarf_Die *die, struct data_member *member)
{
	uint64_t first_bit = 8 * member->offset + die_number(die, DW_AT_data_bit_offset, 0);

	/* The older attribute counts from the most significant bit of the storage unit. */
	if (dwarf_hasattr(die, DW_AT_bit_offset)) {
		uint64_t above = die_number(die, DW_AT_bit_offset, 0);
		uint64_t unit_bits = 8 * die_number(die, DW_AT_byte_size, member->size);

		first_bit += is_big_endian(die) ? above : unit_bits - above - member->bit_size;
	}
	member->offset = first_bit / 8;
	member->size = (first_bit % 8 + member->bit_size + 7) / 8;
}

static bool holds_nothing(const struct data_type *type)
{
	return type_is_record(type) && !type->member_count && type->size <= 1;
}

static void add_member(struct type_reader *reader, Dwarf_Die *die, const struct data_type *owner,
		       struct members *members)
{
	struct data_member member = { .is_base = dwarf_tag(die) == DW_TAG_inheritance };

	if (dwarf_hasattr(die, DW_AT_declaration) || !read_offset(die, &member.offset))
		return;
	member.name = die_text(die, DW_AT_name);
	member.type = type_of(reader, die, owner->language);
	member.declared = debug_info_declaration(reader->info, die, reader->arena);
	member.size = member.type->size;
	member.alignment = die_alignment(die, member.type->alignment);
	member.bit_size = die_number(die, DW_AT_bit_size, 0);
	if (member.bit_size)
		place_bit_field(die, &member);
	/* Rust numbers the fields of a tuple, and DWARF has them as __0, __1. */
	if (owner->language == LANGUAGE_RUST && member.name && !strncmp(member.name, "__", 2) &&
	    isdigit((unsigned char)member.name[2]))
		member.name += 2;
	if (!holds_nothing(member.type) && member.offset <= owner->size &&
	    member.size <= owner->size - member.offset)
		ARRAY_PUSH(&members->list, member);
}

/* Rust reorders members. A stable sort keeps bit-fields and union members as declared. */
static void sort_members(struct members *members)
{
	ARRAY_FOR_EACH(member, &members->list) {
		struct data_member moved = *member, *place = member;

		for (; place > members->list.items && place[-1].offset > moved.offset; place--)
			place[0] = place[-1];
		*place = moved;
	}
}

/* A class that another unit defines has no size here; it reaches the next member at most. */
static void size_unknown_members(const struct data_type *type, struct members *members)
{
	ARRAY_FOR_EACH(member, &members->list) {
		bool is_last = member == ARRAY_LAST(&members->list) || type->kind == TYPE_UNION;

		if (member->type->kind == TYPE_UNKNOWN)
			member->size = (is_last ? type->size : member[1].offset) - member->offset;
	}
}

static uint32_t implied_alignment(const struct data_type *type)
{
	uint64_t alignment = 1, misfit = type->size;

	for (size_t i = 0; i < type->member_count; i++) {
		const struct data_member *member = &type->members[i];

		alignment = MAX(alignment, member->alignment);
		if (!member->bit_size && member->offset % member->alignment)
			misfit = 1;
	}
	/* DWARF does not say that a struct is packed, but its layout may. */
	return misfit % alignment ? 1 : alignment;
}

static bool starts_with(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

static bool is_in_library(struct type_reader *reader, Dwarf_Die *die, const struct data_type *type)
{
	SCOPED(buffer) scope = { 0 };

	if (type->language == LANGUAGE_GO)
		return go_name_is_standard(type->name);
	if (type->language != LANGUAGE_RUST)
		return starts_with(type->name, "std::") || starts_with(type->name, "__gnu_cxx::") ||
		       (type->declared.path && path_is_system_header(type->declared.path));
	scopes_append(&reader->scopes, die, &scope);
	const char *path = buffer_text(&scope);

	return starts_with(path, "core::") || starts_with(path, "alloc::") ||
	       starts_with(path, "std::");
}

/* C and C++ keep such names for the implementation. */
static bool is_reserved(const char *name)
{
	return name[0] == '_' && (name[1] == '_' || isupper((unsigned char)name[1]));
}

static bool holds_parts(const struct data_type *type)
{
	return !type_innermost(type)->is_whole;
}

/* A wrapper's one member loses its name, and a type that is all internals is shown whole. */
static void hide_internals(struct data_type *type, struct members *members)
{
	size_t reserved = 0, named = 0, with_parts = 0;

	ARRAY_FOR_EACH(member, &members->list) {
		named += member->name != NULL;
		reserved += member->name && is_reserved(member->name);
		with_parts += holds_parts(member->type);
	}
	type->is_library |= reserved && reserved == named;
	type->is_whole = !members->list.count || starts_with(type->name, "std::atomic<");
	if (!type->is_library || type->is_whole)
		return;
	if (members->list.count == 1) {
		members->list.items->name = NULL;
		type->is_whole = members->list.items->type->is_whole;
	} else {
		type->is_whole = reserved == named && !with_parts;
	}
}

/* libstdc++ keeps the user's object in raw bytes, in list nodes and behind make_shared(). */
static void reveal_buffer(struct type_reader *reader, Dwarf_Die *die, const struct data_type *type,
			  struct members *members)
{
	const struct data_type *content = type_parameter(reader, die, type->language);

	if (members->list.count == 1 && content->size == members->list.items->size)
		members->list.items->type = content;
}

static void read_members(struct type_reader *reader, Dwarf_Die *die, struct data_type *type)
{
	SCOPED_ARRAY struct members members = { 0 };

	type->kind = dwarf_tag(die) == DW_TAG_union_type ? TYPE_UNION : TYPE_STRUCT;
	type->size = die_number(die, DW_AT_byte_size, 0);
	if (type->size > TYPE_MAX_SIZE)
		type->size = 0;
	type->declared = debug_info_declaration(reader->info, die, reader->arena);
	type->declared_at = declaration_site_text(type->declared, reader->arena);
	type->is_library = is_in_library(reader, die, type);
	DIE_FOR_EACH_CHILD(child, die)
		if (dwarf_tag(child) == DW_TAG_member || dwarf_tag(child) == DW_TAG_inheritance)
			add_member(reader, child, type, &members);
	sort_members(&members);
	size_unknown_members(type, &members);
	if (starts_with(type->name, "__gnu_cxx::__aligned_"))
		reveal_buffer(reader, die, type, &members);
	hide_internals(type, &members);
	type->member_count = members.list.count;
	type->members = arena_copy(reader->arena, members.list.items, members.list.count,
				   sizeof(*type->members));
	type->alignment = implied_alignment(type);
}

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
	*type->pointee = (struct type_link){ reader, *die };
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
			read_members(reader, die, type);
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

const struct data_type *type_pointee(const struct data_type *pointer)
{
	return type_of(pointer->pointee->reader, &pointer->pointee->pointer, pointer->language);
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
