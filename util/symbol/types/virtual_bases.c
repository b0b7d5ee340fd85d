// SPDX-License-Identifier: GPL-2.0-only
/*
 * Under the Itanium C++ ABI, which gcc and clang follow, virtual bases come after everything else,
 * once each, in the order in which a depth-first walk of the bases meets them:
 *
 *	struct Settings { long limit; };		0  vtable pointer
 *	struct Shard : virtual Settings { int hits; };	8  hits
 *							16 limit
 *
 * Two things complicate that. A base that is only a vtable pointer takes no room if some class
 * shares that pointer. And a base's tail padding is reused unless the base is plain old data, which
 * DWARF does not say. So the layout is made both ways, and must come to the class's real size. A
 * base whose place is then still in doubt is left without a name.
 */
#include "util/symbol/types/virtual_bases.h"

#include "util/base/macros.h"
#include "util/base/scoped.h"

enum {
	MAX_BASES = 32
};

struct virtual_base {
	const struct data_type *type; /* without its own virtual bases */
	uint64_t slot; /* 0 unless it is a direct base */
	bool shares_pointer;
};

struct virtual_bases {
	struct virtual_base list[MAX_BASES];
	size_t count;
};

static bool has_vtable(const struct data_type *type)
{
	const struct data_member *first = type->member_count ? type->members : NULL;

	if (type->virtual_bases || !first)
		return type->virtual_bases;
	return first->is_base ? has_vtable(first->type) :
				first->name && !strncmp(first->name, "_vptr", 5);
}

static bool is_only_vtable_pointer(const struct data_type *type)
{
	const struct data_type *pointer = type;

	while (pointer->member_count == 1)
		pointer = pointer->members->type;
	return has_vtable(type) && (pointer->kind == TYPE_POINTER || !pointer->member_count);
}

static void add_base(struct virtual_bases *bases, struct virtual_base added)
{
	for (struct virtual_base *base = bases->list; base < bases->list + bases->count; base++) {
		if (type_same(base->type, added.type)) {
			base->shares_pointer |= added.shares_pointer;
			base->slot = MAX(base->slot, added.slot);
			return;
		}
	}
	if (bases->count < MAX_BASES)
		bases->list[bases->count++] = added;
}

/* A class that inherits no vtable pointer otherwise takes that of a virtual base, if it can. */
static void choose_shared_pointer(struct virtual_bases *bases, const struct member_array *direct)
{
	ARRAY_FOR_EACH(base, &direct->list)
		if (base->offset != VIRTUAL_OFFSET && has_vtable(base->type))
			return;
	for (struct virtual_base *base = bases->list; base < bases->list + bases->count; base++) {
		if (!base->shares_pointer && is_only_vtable_pointer(base->type)) {
			base->shares_pointer = true;
			return;
		}
	}
}

static struct virtual_bases collect(const struct member_array *direct)
{
	struct virtual_bases bases = { 0 };

	ARRAY_FOR_EACH(base, &direct->list) {
		const struct virtual_bases *inherited = base->type->virtual_bases;

		if (base->offset == VIRTUAL_OFFSET)
			add_base(&bases, (struct virtual_base){ base->type, base->size });
		for (size_t i = 0; inherited && i < inherited->count; i++)
			add_base(&bases,
				 (struct virtual_base){ inherited->list[i].type, 0,
							inherited->list[i].shares_pointer });
	}
	choose_shared_pointer(&bases, direct);
	return bases;
}

/* How far a class reaches, if the classes in it that may be plain old data keep their padding. */
static uint64_t extent(const struct data_type *type, bool keeps_padding)
{
	if (!type->member_count)
		return has_vtable(type) ? type->alignment : 0;
	const struct data_member *last = &type->members[type->member_count - 1];

	if (keeps_padding && !has_vtable(type))
		return type->size;
	return last->offset + (last->is_base ? extent(last->type, keeps_padding) : last->size);
}

/* Returns whether the layout comes to the size of @type. */
static bool lay_out(const struct data_type *type, bool keeps_padding, uint64_t offsets[MAX_BASES])
{
	const struct virtual_bases *bases = type->virtual_bases;
	uint64_t end = extent(type, keeps_padding), alignment = type->alignment;

	for (size_t i = 0; i < bases->count; i++) {
		const struct data_type *base = bases->list[i].type;
		uint64_t size = bases->list[i].shares_pointer ? 0 : extent(base, keeps_padding);

		if (base->kind == TYPE_UNKNOWN)
			return false;
		offsets[i] = size ? ROUND_UP(end, (uint64_t)base->alignment) : VIRTUAL_OFFSET;
		end = size ? offsets[i] + size : end;
		alignment = MAX(alignment, base->alignment);
	}
	return ROUND_UP(end, alignment) == type->size;
}

void virtual_bases_place(struct data_type *type, const struct member_array *direct,
			 struct arena *arena)
{
	struct virtual_bases bases = collect(direct);
	SCOPED_ARRAY struct member_array members = { 0 };
	uint64_t tight[MAX_BASES] = { 0 }, padded[MAX_BASES] = { 0 };

	if (!bases.count)
		return;
	type->virtual_bases = arena_copy(arena, &bases, 1, sizeof(bases));
	type->as_base = arena_copy(arena, type, 1, sizeof(*type));
	bool tight_fits = lay_out(type, false, tight), padded_fits = lay_out(type, true, padded);

	for (size_t i = 0; i < type->member_count; i++)
		ARRAY_PUSH(&members.list, type->members[i]);
	for (size_t i = 0; (tight_fits || padded_fits) && i < bases.count; i++) {
		const struct data_type *base = bases.list[i].type;
		uint64_t offset = tight_fits ? tight[i] : padded[i];

		type->alignment = MAX(type->alignment, base->alignment);
		if (offset != VIRTUAL_OFFSET && (!padded_fits || offset == padded[i]))
			ARRAY_PUSH(&members.list,
				   (struct data_member){ .type = base,
							 .offset = offset,
							 .size = extent(base, false),
							 .alignment = base->alignment,
							 .is_base = true });
	}
	type->member_count = members.list.count;
	type->members =
		arena_copy(arena, members.list.items, members.list.count, sizeof(*type->members));
	type->is_whole &= type->is_library || !type->member_count;
}

const struct data_type *virtual_base_in_slot(const struct data_type *type, uint64_t slot)
{
	const struct virtual_bases *bases = type->virtual_bases;

	if (!bases || !slot)
		return NULL;
	for (size_t i = 0; i < bases->count; i++)
		if (bases->list[i].slot == slot)
			return bases->list[i].type;
	/* A class's vtable extends that of the base at its start. */
	const struct data_member *first = type->member_count ? type->members : NULL;

	return first && first->is_base && !first->offset ? virtual_base_in_slot(first->type, slot) :
							   NULL;
}
