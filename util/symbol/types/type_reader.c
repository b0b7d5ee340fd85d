// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/types/type_reader.h"

#include <ctype.h>
#include <inttypes.h>

#include "util/base/array.h"
#include "util/base/scoped.h"
#include "util/symbol/runtime_code.h"
#include "util/symbol/standard_library.h"
#include "util/symbol/types/virtual_bases.h"

enum {
	MAX_DIMENSIONS = 16,
	/* No scalar needs more. */
	MAX_NATURAL_ALIGNMENT = 16,
};

struct known_type {
	struct type_key {
		uint64_t entry; /* its address */
		uint64_t language; /* dwz lets units of several languages share an entry */
	} key;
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

	if (!name && dwarf_tag(die) == DW_TAG_string_type) {
		buffer_printf(out, "character(len=%" PRIu64 ")",
			      die_number(die, DW_AT_byte_size, 0));
		return;
	}
	if (name && keyword && language == LANGUAGE_FORTRAN) {
		buffer_printf(out, "type(%s)", name);
		return;
	}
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

/* False if the offset is known only at run time, as that of a virtual base is. */
static bool read_offset(Dwarf_Die *die, uint64_t *offset)
{
	Dwarf_Attribute location;
	Dwarf_Op *ops;
	size_t count;

	*offset = 0;
	if (!die_location(die, DW_AT_data_member_location, &location))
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
	return (type_is_record(type) && !type->member_count && type->size <= 1) ||
	       (type->language == LANGUAGE_GO && !type->size);
}

static void add_member(struct type_reader *reader, Dwarf_Die *die, const struct data_type *owner,
		       struct member_array *members)
{
	struct data_member member = { .is_base = dwarf_tag(die) == DW_TAG_inheritance };

	if (dwarf_hasattr(die, DW_AT_declaration) || !read_offset(die, &member.offset))
		return;
	member.name = die_text(die, DW_AT_name);
	member.type = type_of(reader, die, owner->language);
	if (member.is_base && member.type->as_base)
		member.type = member.type->as_base;
	member.declared = debug_info_declaration(reader->info, die, reader->arena);
	/* A derived class may put its members into a base's tail padding. */
	member.size = member.is_base && member.type->member_count ? type_data_end(member.type) :
								    member.type->size;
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
static void sort_members(struct member_array *members)
{
	ARRAY_FOR_EACH(member, &members->list) {
		struct data_member moved = *member, *place = member;

		for (; place > members->list.items && place[-1].offset > moved.offset; place--)
			place[0] = place[-1];
		*place = moved;
	}
}

/* A class that another unit defines has no size here; it reaches the next member at most. */
static void size_unknown_members(const struct data_type *type, struct member_array *members)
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
		       runtime_has_function(NULL, type->declared.path);
	scopes_append(&reader->scopes, die, &scope);
	const char *path = buffer_text(&scope);

	return starts_with(path, "core::") || starts_with(path, "alloc::") ||
	       starts_with(path, "std::");
}

/* C and C++ keep such names for the implementation. Go's library does not export its own. */
static bool is_reserved(const struct data_type *owner, const char *name)
{
	if (owner->language == LANGUAGE_GO)
		return owner->is_library && !isupper((unsigned char)name[0]);
	return name[0] == '_' && (name[1] == '_' || isupper((unsigned char)name[1]));
}

static bool holds_parts(const struct data_type *type)
{
	return !type_innermost(type)->is_whole;
}

/* A wrapper's one member loses its name, and a type that is all internals is shown whole. */
static void hide_internals(struct data_type *type, struct member_array *members)
{
	size_t reserved = 0, named = 0, with_parts = 0;

	ARRAY_FOR_EACH(member, &members->list) {
		named += member->name != NULL;
		reserved += member->name && is_reserved(type, member->name);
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
			  struct member_array *members)
{
	const struct data_type *content = type_parameter(reader, die, type->language);

	if (members->list.count == 1 && content->size == members->list.items->size)
		members->list.items->type = content;
}

static struct type_link *link_to(struct type_reader *reader, const Dwarf_Die *die)
{
	return arena_copy(reader->arena, &(struct type_link){ reader, *die }, 1,
			  sizeof(struct type_link));
}

/* gcc's closure has a call operator. clang's may lack one, but is always a class. */
static bool is_closure(Dwarf_Die *die, const struct data_type *type)
{
	const char *name = die_text(die, DW_AT_name);

	if (type->language != LANGUAGE_CXX || type->is_library ||
	    (name && !starts_with(name, "<lambda")))
		return false;
	DIE_FOR_EACH_CHILD(child, die)
		if (dwarf_tag(child) == DW_TAG_subprogram)
			return true;
	return dwarf_tag(die) == DW_TAG_class_type;
}

/* The members of a lambda are named after what it captured; gcc puts "__" before each. */
static void read_captures(struct type_reader *reader, Dwarf_Die *die, struct member_array *members)
{
	Dwarf_Die variable;

	ARRAY_FOR_EACH(member, &members->list) {
		if (member->name && starts_with(member->name, "__"))
			member->name += 2;
		if (member->name && member->type->is_reference &&
		    scopes_find_captured(die, member->name, &variable))
			member->captured = link_to(reader, &variable);
	}
}

/* gcc passes a parallel region a struct that points to the arrays which it shares. */
static void read_shared_variables(struct type_reader *reader, struct member_array *members)
{
	ARRAY_FOR_EACH(member, &members->list) {
		if (member->type->kind != TYPE_POINTER ||
		    type_pointee(member->type)->kind != TYPE_ARRAY)
			continue;
		struct data_type *reference =
			arena_copy(reader->arena, member->type, 1, sizeof(*reference));

		reference->is_reference = true;
		member->type = reference;
	}
}

/* Each variant is a member as large as the enum, whose own members are the variant's fields. */
static void add_variant(struct type_reader *reader, Dwarf_Die *die, const struct data_type *owner,
			struct member_array *members)
{
	size_t position = members->list.count;

	add_member(reader, die, owner, members);
	if (members->list.count == position)
		return;
	struct data_member *member = &members->list.items[position];
	struct data_type *variant = arena_copy(reader->arena, member->type, 1, sizeof(*variant));

	variant->name = arena_printf(reader->arena, "%s::%s", owner->name, variant->name);
	member->type = variant;
	/* A library's wrapper of one value is shown whole, and must not then cover the tag. */
	if (variant->is_library && variant->member_count == 1) {
		member->offset += variant->members->offset;
		member->size = variant->members->size;
		member->type = variant->members->type;
	}
	members->list.count -= !variant->member_count;
}

static bool is_in_a_field(const struct member_array *variants, uint64_t offset)
{
	ARRAY_FOR_EACH(variant, &variants->list) {
		const struct data_type *type = variant->type;

		if (variant->offset > offset)
			continue;
		if (!type->member_count && offset - variant->offset < variant->size)
			return true;
		for (size_t i = 0; i < type->member_count; i++)
			if (offset - variant->offset - type->members[i].offset <
			    type->members[i].size)
				return true;
	}
	return false;
}

/* A Rust enum is a union of its variants and its tag, unless the tag hides in a field's spare
 * values. */
static void read_variants(struct type_reader *reader, Dwarf_Die *part, struct data_type *type,
			  struct member_array *members)
{
	Dwarf_Die tag;
	uint64_t offset;

	type->kind = TYPE_UNION;
	DIE_FOR_EACH_CHILD(variant, part)
		DIE_FOR_EACH_CHILD(content, variant)
			if (dwarf_tag(content) == DW_TAG_member)
				add_variant(reader, content, type, members);
	size_t position = members->list.count;

	if (die_follow(part, DW_AT_discr, &tag) && read_offset(&tag, &offset) &&
	    !is_in_a_field(members, offset))
		add_member(reader, &tag, type, members);
	if (members->list.count > position)
		members->list.items[position].name = "<tag>";
}

/* A virtual base's place is given as: dup, deref, the slot, minus, deref, plus. 0 if it is not. */
static uint64_t vtable_slot(Dwarf_Die *base)
{
	Dwarf_Attribute location;
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_getlocation(die_location(base, DW_AT_data_member_location, &location), &ops,
			      &count) ||
	    count != 6 || ops[3].atom != DW_OP_minus)
		return 0;
	return ops[2].atom >= DW_OP_lit0 && ops[2].atom <= DW_OP_lit31 ?
		       (uint64_t)ops[2].atom - DW_OP_lit0 :
		       ops[2].number;
}

static void read_virtual_bases(struct type_reader *reader, Dwarf_Die *die, struct data_type *type)
{
	SCOPED_ARRAY struct member_array direct = { 0 };

	DIE_FOR_EACH_CHILD(child, die) {
		if (dwarf_tag(child) != DW_TAG_inheritance)
			continue;
		const struct data_type *base = type_of(reader, child, type->language);
		bool is_virtual = die_number(child, DW_AT_virtuality, 0);

		ARRAY_PUSH(&direct.list,
			   (struct data_member){ .type = base->as_base ? base->as_base : base,
						 .offset = is_virtual ? VIRTUAL_OFFSET : 0,
						 .size = vtable_slot(child) });
	}
	if (direct.list.count)
		virtual_bases_place(type, &direct, reader->arena);
}

static void note_sequence(struct type_reader *reader, Dwarf_Die *die, struct data_type *type)
{
	static const char *const starts[] = { "std::vector<", "std::__1::vector<",
					      "std::span<",   "[]",
					      "&[",	      "&mut [" };

	for (size_t i = 0; i < COUNT_OF(starts); i++)
		type->is_sequence |= starts_with(type->name, starts[i]);
	if (type->language == LANGUAGE_RUST && type->is_library &&
	    starts_with(type->name, "Vec<")) {
		type->is_sequence = true;
		type->element = type_parameter(reader, die, type->language);
	}
}

static void read_members(struct type_reader *reader, Dwarf_Die *die, struct data_type *type)
{
	SCOPED_ARRAY struct member_array members = { 0 };

	type->kind = dwarf_tag(die) == DW_TAG_union_type ? TYPE_UNION : TYPE_STRUCT;
	type->size = die_number(die, DW_AT_byte_size, 0);
	if (type->size > TYPE_MAX_SIZE)
		type->size = 0;
	type->declared = debug_info_declaration(reader->info, die, reader->arena);
	type->declared_at = declaration_site_text(type->declared, reader->arena);
	type->is_library = is_in_library(reader, die, type);
	DIE_FOR_EACH_CHILD(child, die) {
		int tag = dwarf_tag(child);

		if (tag == DW_TAG_member || tag == DW_TAG_inheritance)
			add_member(reader, child, type, &members);
		else if (tag == DW_TAG_variant_part)
			read_variants(reader, child, type, &members);
	}
	if (dwarf_hasattr(die, DW_AT_artificial))
		read_shared_variables(reader, &members);
	else if (is_closure(die, type))
		read_captures(reader, die, &members);
	sort_members(&members);
	size_unknown_members(type, &members);
	if (starts_with(type->name, "__gnu_cxx::__aligned_"))
		reveal_buffer(reader, die, type, &members);
	hide_internals(type, &members);
	type->member_count = members.list.count;
	type->members = arena_copy(reader->arena, members.list.items, members.list.count,
				   sizeof(*type->members));
	type->alignment = die_alignment(die, implied_alignment(type));
	read_virtual_bases(reader, die, type);
	note_sequence(reader, die, type);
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
	const char *name = die_text(die, DW_AT_name);

	type->pointee = link_to(reader, die);
	type->is_reference = dwarf_tag(die) == DW_TAG_reference_type ||
			     dwarf_tag(die) == DW_TAG_rvalue_reference_type ||
			     (name && name[0] == '&');
}

struct dimension {
	int64_t lower_bound;
	uint64_t count; /* 0 if it has no bound, or one that is known only at run time */
};

static struct dimension dimension_of(Dwarf_Die *subrange, enum source_language language)
{
	/* In Fortran this is no constant if a variable gives it, and then the count is unknown too.
	 */
	bool is_given = dwarf_hasattr(subrange, DW_AT_lower_bound);
	uint64_t lower = die_number(subrange, DW_AT_lower_bound,
				    is_given ? INT64_MAX : language == LANGUAGE_FORTRAN);
	uint64_t upper = die_number(subrange, DW_AT_upper_bound, lower - 1);

	if (lower == INT64_MAX)
		return (struct dimension){ 0 };
	return (struct dimension){ (int64_t)lower,
				   die_number(subrange, DW_AT_count, upper - lower + 1) };
}

static const char *fortran_array_name(const struct data_type *element,
				      const struct dimension *dimensions, size_t rank,
				      struct arena *arena)
{
	SCOPED(buffer) name = { 0 };

	buffer_printf(&name, "%s, dimension", element->name);
	for (const struct dimension *each = dimensions; each < dimensions + rank; each++) {
		buffer_add_text(&name, each == dimensions ? "(" : ",");
		if (each->count && each->lower_bound != 1)
			buffer_printf(&name, "%" PRId64 ":", each->lower_bound);
		if (each->count)
			buffer_printf(&name, "%" PRId64,
				      (int64_t)(each->lower_bound + each->count - 1));
		else
			buffer_add_text(&name, ":");
	}
	return arena_printf(arena, "%s)", buffer_text(&name));
}

static struct data_type *fortran_array(const struct data_type *element,
				       const struct dimension *dimensions, size_t rank,
				       struct arena *arena)
{
	struct data_type *array = NULL;

	for (size_t i = 0; i < rank; i++) {
		array = type_array(array ? array : element, dimensions[i].count, arena);
		array->lower_bound = dimensions[i].lower_bound;
		array->rank = i + 1;
		if (!array->count) {
			array = type_array(element, 0, arena);
			array->rank = rank;
			i = rank - 1;
		}
		array->name = fortran_array_name(element, dimensions, array->rank, arena);
	}
	return array;
}

/* The bounds are read from the descriptor, so it reaches at least to the end of the last. */
static uint64_t descriptor_size(Dwarf_Die *array, uint64_t word_size)
{
	static const unsigned attributes[] = { DW_AT_lower_bound, DW_AT_upper_bound, DW_AT_count,
					       DW_AT_byte_stride };
	uint64_t last = 0;
	Dwarf_Attribute bound;
	Dwarf_Op *ops;
	size_t count;

	DIE_FOR_EACH_CHILD(child, array)
		for (size_t i = 0; i < COUNT_OF(attributes); i++)
			if (dwarf_attr(child, attributes[i], &bound) &&
			    !dwarf_getlocation(&bound, &ops, &count))
				for (size_t at = 1; at < count; at++)
					if (ops[at].atom == DW_OP_plus_uconst &&
					    ops[at - 1].atom == DW_OP_push_object_address)
						last = MAX(last, MIN(ops[at].number, UINT16_MAX));
	return last + word_size;
}

/* An allocatable, pointer or assumed-shape array is a descriptor that starts with a pointer. */
static const struct data_type *read_descriptor(struct type_reader *reader, Dwarf_Die *die,
					       const struct data_type *array)
{
	struct data_type *pointer = arena_copy(reader->arena, &unknown_type, 1, sizeof(*pointer));
	Dwarf_Attribute location;
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_getlocation(dwarf_attr(die, DW_AT_data_location, &location), &ops, &count) ||
	    count != 2 || ops[0].atom != DW_OP_push_object_address || ops[1].atom != DW_OP_deref)
		return &unknown_type;
	pointer->language = LANGUAGE_FORTRAN;
	read_pointer(reader, die, pointer);
	struct data_member member = { .type = pointer,
				      .size = pointer->size,
				      .alignment = pointer->alignment };
	struct data_type descriptor = { .kind = TYPE_STRUCT,
					.name = array->name,
					.language = LANGUAGE_FORTRAN,
					.size = descriptor_size(die, pointer->size),
					.alignment = pointer->alignment,
					.is_library = true,
					.is_whole = true,
					.members = arena_copy(reader->arena, &member, 1,
							      sizeof(member)),
					.member_count = 1,
					.rank = array->rank,
					.is_sequence = true };

	return arena_copy(reader->arena, &descriptor, 1, sizeof(descriptor));
}

static const struct data_type *read_array(struct type_reader *reader, Dwarf_Die *die,
					  enum source_language language)
{
	const struct data_type *type = type_of(reader, die, language);
	struct dimension dimensions[MAX_DIMENSIONS];
	size_t rank = 0;

	DIE_FOR_EACH_CHILD(child, die)
		if (dwarf_tag(child) == DW_TAG_subrange_type && rank < MAX_DIMENSIONS)
			dimensions[rank++] = dimension_of(child, language);
	if (!rank)
		return &unknown_type;
	if (language == LANGUAGE_FORTRAN) {
		type = fortran_array(type, dimensions, rank, reader->arena);
		return dwarf_hasattr(die, DW_AT_data_location) ?
			       read_descriptor(reader, die, type) :
			       type;
	}
	while (rank--)
		type = type_array(type, dimensions[rank].count, reader->arena);
	return type;
}

static const struct data_type *type_at(struct type_reader *reader, Dwarf_Die *die,
				       enum source_language language);

/*
 * In C one name may mean a different struct in each unit. Strings and streams are defined only
 * inside the C++ library, so a search for them would be in vain.
 */
static void read_definition(struct type_reader *reader, struct data_type *type)
{
	if (type->language != LANGUAGE_CXX || starts_with(type->name, "std::basic_") ||
	    starts_with(type->name, "std::__cxx11::basic_"))
		return;
	Dwarf_Die *definition =
		definitions_find(&reader->definitions, &(struct class_query){ type->name });

	if (definition)
		*type = *type_at(reader, definition, LANGUAGE_CXX);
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
		if (dwarf_hasattr(die, DW_AT_declaration))
			read_definition(reader, type);
		else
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

static const struct data_type *type_at(struct type_reader *reader, Dwarf_Die *die,
				       enum source_language language)
{
	struct type_key key = { (uintptr_t)die->addr, die_language(die, language) };

	if (reader->depth > DIE_MAX_DEPTH)
		return &unknown_type;
	struct known_type *known = HASH_INSERT(&reader->known, struct known_type, &key);

	if (known->type)
		return known->type;
	/* What a type that contains itself will find. */
	known->type = &unknown_type;
	reader->depth++;
	const struct data_type *type = read_type(reader, die, key.language);

	reader->depth--;
	return HASH_FIND(&reader->known, struct known_type, &key)->type = type;
}

const struct data_type *type_of(struct type_reader *reader, Dwarf_Die *owner,
				enum source_language language)
{
	Dwarf_Die die;

	return die_type(owner, &die) ? type_at(reader, &die, die_language(owner, language)) :
				       &unknown_type;
}

const struct data_type *type_named(struct type_reader *reader, const char *name)
{
	static const char *const keywords[] = { "struct ", "class ", "union " };

	for (size_t i = 0; i < COUNT_OF(keywords); i++)
		name += starts_with(name, keywords[i]) ? strlen(keywords[i]) : 0;
	Dwarf_Die *die =
		definitions_find(&reader->definitions, &(struct class_query){ name, true });

	return die ? type_at(reader, die, LANGUAGE_C) : NULL;
}

void type_reader_init(struct type_reader *reader, struct debug_info *info,
		      const struct symtab *symtab, struct arena *arena)
{
	*reader = (struct type_reader){ arena, info,
					.definitions = { info, symtab, &reader->scopes } };
}

const struct data_type *type_pointee(const struct data_type *pointer)
{
	return type_of(pointer->pointee->reader, &pointer->pointee->die, pointer->language);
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
	definitions_fini(&reader->definitions);
}
