// SPDX-License-Identifier: GPL-2.0-only
/* The members of a struct, class or union, and how much of the standard library's to show. */
#include "util/symbol/types/type_reader.h"

#include <ctype.h>

#include "util/base/array.h"
#include "util/base/scoped.h"
#include "util/symbol/standard_library.h"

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
	member.declared = die_declaration_site(die, reader->arena);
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
		return starts_with(type->name, "std::") || starts_with(type->name, "__gnu_cxx::");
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

void type_read_members(struct type_reader *reader, Dwarf_Die *die, struct data_type *type)
{
	SCOPED_ARRAY struct members members = { 0 };

	type->kind = dwarf_tag(die) == DW_TAG_union_type ? TYPE_UNION : TYPE_STRUCT;
	type->size = die_number(die, DW_AT_byte_size, 0);
	if (type->size > TYPE_MAX_SIZE)
		type->size = 0;
	type->declared = die_declaration_site(die, reader->arena);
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
