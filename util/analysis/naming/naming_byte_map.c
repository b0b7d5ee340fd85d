// SPDX-License-Identifier: GPL-2.0-only
/* The members and holes of a line. */
#include "util/analysis/naming/naming_members.h"

#include "util/analysis/naming/naming_path.h"

enum {
	MAX_MEMBERS = 1024
};

struct byte_map {
	const struct line_objects *line;
	const struct object_part *part;
	uint64_t from, to; /* the part's bytes that are in the line */
	ARRAY(struct line_member) members;
	uint32_t library_values; /* how many were numbered */
	uint64_t library_value_end; /* of the latest, in the part */
};

static void add_member(struct byte_map *map, uint64_t from, uint64_t to, const char *name,
		       const char *type)
{
	from = MAX(from, map->from);
	to = MIN(to, map->to);
	if (from >= to)
		return;
	ARRAY_PUSH(&map->members, (struct line_member){ map->part->offset + from, to - from, name,
							type, map->part->object });
}

/* A pair or tuple is the library's too, but the user chooses, and so can pad, what is in it. */
static bool is_sealed(const struct data_type *type)
{
	static const char *const open[] = { "std::pair<", "std::tuple<", "std::_Tuple_impl<" };

	for (size_t i = 0; i < COUNT_OF(open); i++)
		if (!strncmp(type->name, open[i], strlen(open[i])))
			return false;
	return type->is_library;
}

/* The number of the outermost library value that holds @leaf with nothing of the user's between. */
static uint32_t library_value_of(struct byte_map *map, const struct type_leaf *leaf)
{
	uint64_t end = leaf->type->is_library ? leaf->offset + leaf->size : 0;

	for (size_t i = leaf->step_count; i-- && is_sealed(leaf->steps[i].parent);)
		end = leaf->steps[i].parent_offset + leaf->steps[i].parent->size;
	if (!end)
		return 0;
	map->library_values += end != map->library_value_end;
	map->library_value_end = end;
	return map->library_values;
}

static bool add_leaf(void *context, const struct type_leaf *leaf)
{
	struct byte_map *map = context;
	const char *name = part_path(map->line->arena, map->part, leaf, leaf->step_count);
	size_t position = map->members.count;

	add_member(map, leaf->offset, leaf->offset + leaf->size, name, leaf->type->name);
	if (map->members.count > position)
		map->members.items[position].library_value = library_value_of(map, leaf);
	return map->members.count < MAX_MEMBERS;
}

static int compare_members(const void *left, const void *right)
{
	const struct line_member *a = left, *b = right;

	if (a->offset != b->offset)
		return COMPARE(a->offset, b->offset);
	return strcmp(a->name ? a->name : "", b->name ? b->name : "");
}

/* The part's members begin at position @first. */
static void add_holes(struct byte_map *map, size_t first)
{
	size_t end = map->members.count;
	uint64_t covered = map->from;

	if (end > first)
		qsort(map->members.items + first, end - first, sizeof(struct line_member),
		      compare_members);
	for (size_t i = first; i < end; i++) {
		uint64_t start = map->members.items[i].offset - map->part->offset;

		add_member(map, covered, start, NULL, NULL);
		covered = MAX(covered, start + map->members.items[i].size);
	}
	add_member(map, covered, map->to, NULL, NULL);
}

static void add_part(struct byte_map *map, const struct object_part *part)
{
	size_t first = map->members.count;

	map->part = part;
	map->library_value_end = 0;
	map->from = part->offset < 0 ? -(uint64_t)part->offset : 0;
	map->to = MIN(part->size, map->line->line_size - (uint64_t)part->offset);
	if (!part->type) {
		add_member(map, map->from, map->to, part->name, NULL);
		return;
	}
	type_walk(&(struct type_walk){ map->from, map->to, false, add_leaf, map }, part->type,
		  part->size);
	add_holes(map, first);
}

void line_members_list(const struct line_objects *line, struct line_data *data)
{
	struct byte_map map = { line };

	ARRAY_FOR_EACH(part, &line->parts)
		add_part(&map, part);
	ARRAY_SORT(&map.members, compare_members);
	data->member_count = map.members.count;
	data->members = arena_copy(line->arena, map.members.items, map.members.count,
				   sizeof(*data->members));
	ARRAY_FREE(&map.members);
}
