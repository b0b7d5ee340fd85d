// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/naming_members.h"

#include <inttypes.h>

#include "util/base/scoped.h"
#include "util/symbol/type_walk.h"

enum {
	MOST_NAMES = 3,
	MOST_MEMBERS = 1024,
};

/* @open_step, counted from 1, is an array whose index is not known; or 0. */
static void append_path(struct buffer *out, const char *root, const struct type_leaf *leaf,
			size_t steps, size_t open_step)
{
	buffer_add_text(out, root);
	for (size_t i = 0; i < steps; i++) {
		if (i + 1 == open_step)
			buffer_add_text(out, "[]");
		else
			type_step_append(&leaf->steps[i], i + 1 == leaf->step_count ? leaf->run : 1,
					 out);
	}
}

static const char *path_of(struct arena *arena, const char *root, const struct type_leaf *leaf,
			   size_t steps)
{
	SCOPED(buffer) path = { 0 };

	append_path(&path, root, leaf, steps, 0);
	return arena_strdup(arena, buffer_text(&path));
}

struct byte_map {
	const struct line_objects *line;
	const struct object_part *part;
	uint64_t from, to; /* the part's bytes that are in the line */
	ARRAY(struct line_member) members;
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

static bool add_leaf(void *context, const struct type_leaf *leaf)
{
	struct byte_map *map = context;
	const char *name = path_of(map->line->arena, map->part->name, leaf, leaf->step_count);

	add_member(map, leaf->offset, leaf->offset + leaf->size, name, leaf->type->name);
	return map->members.count < MOST_MEMBERS;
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

/* Among the members of a union, those that match the access best are named. */
enum match {
	MATCH_NONE,
	MATCH_OVERLAPS,
	MATCH_HOLDS,
	MATCH_EXACT,
};

struct access_name {
	struct arena *arena;
	const struct object_part *part;
	uint64_t from, to;
	size_t open_step;
	struct access_place *place;
	enum match match;
	size_t count;
	uint64_t last_end;
	struct buffer text;
};

static enum match match_of(const struct access_name *name, const struct type_leaf *leaf)
{
	const struct type_step *last = leaf->step_count ? &leaf->steps[leaf->step_count - 1] : NULL;
	uint64_t end = leaf->offset + leaf->size;

	/* The bytes that an instruction touches do not tell bit-fields apart. */
	if (leaf->run > 1 || (last && last->member && last->member->bit_size))
		return MATCH_OVERLAPS;
	if (leaf->offset == name->from && end == name->to)
		return MATCH_EXACT;
	return leaf->offset <= name->from && end >= name->to ? MATCH_HOLDS : MATCH_OVERLAPS;
}

static void keep_steps(const struct access_name *name, const struct type_leaf *leaf)
{
	struct path_step *steps = ARENA_NEW(name->arena, struct path_step, leaf->step_count);

	for (size_t i = 0; i < leaf->step_count; i++) {
		const struct type_step *step = &leaf->steps[i];

		steps[i] = (struct path_step){ step->parent,
					       path_of(name->arena, name->part->name, leaf, i),
					       name->part->offset + step->parent_offset,
					       step->member, step->index };
	}
	name->place->steps = steps;
	name->place->step_count = leaf->step_count;
}

static bool offer_leaf(void *context, const struct type_leaf *leaf)
{
	struct access_name *name = context;
	enum match match = match_of(name, leaf);

	if (match < name->match)
		return true;
	if (match > name->match) {
		name->match = match;
		name->count = name->text.size = 0;
		if (!name->open_step)
			keep_steps(name, leaf);
	}
	if (name->count && name->count <= MOST_NAMES)
		buffer_add_text(&name->text, leaf->offset < name->last_end ? " or " : ", ");
	if (name->count < MOST_NAMES)
		append_path(&name->text, name->part->name, leaf, leaf->step_count, name->open_step);
	else if (name->count == MOST_NAMES)
		buffer_add_text(&name->text, "...");
	name->count++;
	name->last_end = leaf->offset + leaf->size;
	return true;
}

static const char *name_range(struct access_name *name, uint32_t size)
{
	name->to = name->from + size;
	type_walk(&(struct type_walk){ name->from, name->to, false, offer_leaf, name },
		  name->part->type, name->part->size);
	const char *text = name->count ? arena_strdup(name->arena, buffer_text(&name->text)) : NULL;

	buffer_fini(&name->text);
	return text;
}

/* The member is known, but not the index, and so not where the object starts. */
static const char *name_indexed(const struct line_objects *line,
				const struct located_access *access)
{
	const struct pointed_object *object = &access->target.object;
	struct object_part part = { .name = object->is_local && object->name ? object->name :
									       object->type->name,
				    .type = object->type,
				    .size = TYPE_MOST_SIZE };
	struct access_name name = { line->arena, &part, access->target.offset,
				    .open_step = access->target.index_step };

	return name_range(&name, 1);
}

const char *line_members_name(const struct line_objects *line, const struct located_access *access,
			      struct access_place *place)
{
	if (access->part == NO_POSITION)
		return access->has_target && access->target.index_step ?
			       name_indexed(line, access) :
			       NULL;
	const struct object_part *part = &line->parts.items[access->part];
	struct access_name name = { line->arena, part, access->offset - part->offset,
				    .place = place };
	const char *text = part->type ? name_range(&name, access->size) : NULL;

	place->type = part->type;
	if (text || !name.from)
		return text ? text : part->name;
	return arena_printf(line->arena, "%s+%#" PRIx64, part->name, name.from);
}
