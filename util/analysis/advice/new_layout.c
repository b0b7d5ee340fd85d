// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/advice/new_layout.h"

#include <assert.h>

struct known_shape {
	uint64_t key; /* the type's address */
	struct type_shape shape;
};

struct type_part type_part_at(const struct data_type *type, uint64_t offset)
{
	if (type->kind == TYPE_ARRAY && type->element->size) {
		uint64_t index = offset / type->element->size;

		return (struct type_part){ type->element, index, index * type->element->size };
	}
	if (type->kind != TYPE_STRUCT || type->is_whole)
		return (struct type_part){ 0 };
	for (size_t i = type->member_count; i--;) {
		const struct data_member *member = &type->members[i];
		bool is_flexible = i + 1 == type->member_count && type_is_open_ended(member->type);

		if (offset >= member->offset &&
		    (is_flexible || offset - member->offset < member->size))
			return (struct type_part){ member->type, i, member->offset };
	}
	return (struct type_part){ 0 };
}

static const struct layout_change *change_to(const struct layout_plan *plan,
					     const struct data_type *type, enum change_kind kind)
{
	for (size_t i = 0; i < plan->count; i++) {
		const struct layout_change *change = &plan->changes[i];

		if (change->kind == kind && change->type->member_count == type->member_count &&
		    type_same(change->type, type))
			return change;
	}
	return NULL;
}

static uint64_t round_up(uint64_t value, uint64_t unit)
{
	return unit > 1 ? (value + unit - 1) / unit * unit : value;
}

/* Makes values of @shape keep each other off their lines. */
static void fill_lines(struct type_shape *shape, enum source_language language, uint32_t line_size)
{
	shape->is_changed = true;
	if (layout_means_of(language) == MEANS_PAD) {
		shape->size += line_size;
	} else {
		shape->alignment = MAX(shape->alignment, line_size);
		shape->size = round_up(shape->size, shape->alignment);
	}
}

static struct type_shape shape_array(struct new_layout *layout, const struct data_type *type)
{
	const struct layout_change *change = change_to(layout->plan, type, CHANGE_ELEMENTS);
	struct type_shape element = new_layout_shape(layout, type->element);

	if (change)
		fill_lines(&element, change->language, layout->plan->line_size);
	return (struct type_shape){ element.size * type->count, element.alignment,
				    element.is_changed, element.size };
}

static struct type_shape shape_member(struct new_layout *layout, const struct data_member *member)
{
	struct type_shape shape = new_layout_shape(layout, member->type);

	if (!shape.is_changed)
		return (struct type_shape){ member->size, member->alignment };
	shape.alignment = MAX(shape.alignment, member->alignment);
	return shape;
}

/* Members keep their order. @change may be NULL. Returns where the last one ends. */
static uint64_t place_in_order(struct new_layout *layout, const struct data_type *type,
			       const struct layout_change *change, uint64_t *offsets)
{
	uint32_t line_size = layout->plan->line_size;
	uint64_t end = 0, old_end = 0;

	for (size_t i = 0; i < type->member_count; i++) {
		const struct data_member *member = &type->members[i];
		struct type_shape shape = shape_member(layout, member);
		bool is_moved = change && change->moved[i];

		if (is_moved && layout_means_of(change->language) == MEANS_PAD)
			offsets[i] = round_up(end + line_size, shape.alignment);
		else if (is_moved)
			offsets[i] = round_up(end, MAX(shape.alignment, line_size));
		else if (type->kind == TYPE_UNION)
			offsets[i] = 0;
		else if (member->bit_size || member->offset < old_end ||
			 (end == old_end && !shape.is_changed))
			offsets[i] = end + member->offset - old_end;
		else
			offsets[i] = round_up(end, shape.alignment);
		end = MAX(end, offsets[i] + shape.size);
		old_end = MAX(old_end, member->offset + member->size);
	}
	return end;
}

/* rustc puts the most aligned fields first, so the others close up behind them. */
static uint64_t place_by_alignment(struct new_layout *layout, const struct data_type *type,
				   const struct layout_change *change, uint64_t *offsets)
{
	uint32_t line_size = layout->plan->line_size;
	uint64_t end = 0;

	for (int round = 0; round < 2; round++) {
		for (size_t i = 0; i < type->member_count; i++) {
			struct type_shape shape = shape_member(layout, &type->members[i]);

			if (change && change->moved[i])
				fill_lines(&shape, change->language, line_size);
			if ((shape.alignment >= line_size) != (round == 0))
				continue;
			offsets[i] = round_up(end, shape.alignment);
			end = offsets[i] + shape.size;
		}
	}
	return end;
}

static struct type_shape shape_record(struct new_layout *layout, const struct data_type *type)
{
	const struct layout_change *members = change_to(layout->plan, type, CHANGE_MEMBERS);
	const struct layout_change *whole = change_to(layout->plan, type, CHANGE_TYPE);
	struct type_shape shape = { type->size, type->alignment, members || whole };

	for (size_t i = 0; i < type->member_count; i++) {
		struct type_shape member = shape_member(layout, &type->members[i]);

		shape.is_changed |= member.is_changed;
		if (member.is_changed)
			shape.alignment = MAX(shape.alignment, member.alignment);
	}
	if (!shape.is_changed)
		return shape;
	uint64_t *offsets = ARENA_NEW(&layout->arena, uint64_t, type->member_count);
	bool is_reordered = layout_means_of(type->language) == MEANS_WRAP;
	uint64_t end = (is_reordered ? place_by_alignment : place_in_order)(layout, type, members,
									    offsets);

	if (members && layout_means_of(members->language) != MEANS_PAD)
		shape.alignment = MAX(shape.alignment, layout->plan->line_size);
	shape.offsets = offsets;
	shape.size = round_up(MAX(end, type->size), shape.alignment);
	if (whole)
		fill_lines(&shape, whole->language, layout->plan->line_size);
	assert(shape.size >= type->size);
	return shape;
}

struct type_shape new_layout_shape(struct new_layout *layout, const struct data_type *type)
{
	if (type->kind != TYPE_ARRAY && !type_is_record(type))
		return (struct type_shape){ type->size, type->alignment };
	uint64_t key = (uintptr_t)type;
	const struct known_shape *known = HASH_FIND(&layout->shapes, struct known_shape, &key);

	if (known)
		return known->shape;
	struct type_shape shape =
		type->kind == TYPE_ARRAY ? shape_array(layout, type) : shape_record(layout, type);

	return HASH_INSERT(&layout->shapes, struct known_shape, &key)->shape = shape;
}

uint64_t new_layout_offset(struct new_layout *layout, const struct data_type *type, uint64_t offset)
{
	struct type_shape shape = new_layout_shape(layout, type);
	struct type_part part =
		shape.is_changed ? type_part_at(type, offset) : (struct type_part){ 0 };

	if (!part.type)
		return offset;
	uint64_t start = shape.offsets ? shape.offsets[part.index] : part.index * shape.stride;

	return start + new_layout_offset(layout, part.type, offset - part.start);
}

void new_layout_fini(struct new_layout *layout)
{
	hash_table_fini(&layout->shapes);
	arena_fini(&layout->arena);
}
