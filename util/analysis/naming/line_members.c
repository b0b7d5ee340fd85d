// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/naming/line_members.h"

#include <inttypes.h>

#include "util/symbol/types/type_walk.h"

enum {
	MAX_NAMES = 3, /* in the name of one access */
	MAX_MEMBERS = 1024, /* in one line */
};

/* The name of its variable, else what the code calls it, else that of its type. */
static const char *part_root(const struct object_part *part)
{
	if (part->alias)
		return part->alias;
	return part->name ? part->name : type_innermost(part->type)->name;
}

/* The library's wrapper around an object (make_shared(), a list's node, Arc) is not worth naming.
 */
static size_t steps_in_wrapper(const struct type_leaf *leaf, size_t steps)
{
	size_t inside = 0;

	while (inside < leaf->step_count && leaf->steps[inside].parent->is_library)
		inside++;
	return inside <= steps && inside < leaf->step_count && leaf->steps[inside].member ? inside :
											    0;
}

/* The first @steps of @leaf. @open_step, counted from 1, is an array of unknown index; or 0. */
static void part_path_append(struct buffer *out, const struct object_part *part,
			     const struct type_leaf *leaf, size_t steps, size_t open_step)
{
	size_t first = part->name || part->alias ? 0 : steps_in_wrapper(leaf, steps);

	buffer_add_text(out, first ? leaf->steps[first].parent->name : part_root(part));
	type_path_append(&(struct type_path){ leaf, first, steps, open_step }, out);
}

static const char *part_path(struct arena *arena, const struct object_part *part,
			     const struct type_leaf *leaf, size_t steps)
{
	SCOPED(buffer) path = { 0 };

	part_path_append(&path, part, leaf, steps, 0);
	return arena_strdup(arena, buffer_text(&path));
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
					       part_path(name->arena, name->part, leaf, i),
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
	if (name->count && name->count <= MAX_NAMES)
		buffer_add_text(&name->text, leaf->offset < name->last_end ? " or " : ", ");
	if (name->count < MAX_NAMES)
		part_path_append(&name->text, name->part, leaf, leaf->step_count, name->open_step);
	else if (name->count == MAX_NAMES)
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
	struct object_part part = { .name = object->is_local ? object->name : NULL,
				    .type = object->type,
				    .size = TYPE_MAX_SIZE };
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
	struct access_name name = { line->arena, part, access->offset - (uint64_t)part->offset,
				    .place = place };
	const char *text = part->type ? name_range(&name, access->size) : NULL;

	place->type = part->type;
	if (text || !name.from)
		return text ? text : part_root(part);
	return arena_printf(line->arena, "%s+%#" PRIx64, part_root(part), name.from);
}

struct line_member_list {
	const struct line_objects *line;
	const struct object_part *part;
	uint64_t from, to; /* the part's bytes that are in the line */
	ARRAY(struct line_member) members;
};

static void add_member(struct line_member_list *list, uint64_t from, uint64_t to, const char *name,
		       const char *type)
{
	from = MAX(from, list->from);
	to = MIN(to, list->to);
	if (from >= to)
		return;
	ARRAY_PUSH(&list->members, (struct line_member){ list->part->offset + from, to - from, name,
							 type, list->part->object });
}

static bool add_leaf(void *context, const struct type_leaf *leaf)
{
	struct line_member_list *list = context;
	const char *name = part_path(list->line->arena, list->part, leaf, leaf->step_count);

	add_member(list, leaf->offset, leaf->offset + leaf->size, name, leaf->type->name);
	return list->members.count < MAX_MEMBERS;
}

static int compare_members(const void *left, const void *right)
{
	const struct line_member *a = left, *b = right;

	if (a->offset != b->offset)
		return COMPARE(a->offset, b->offset);
	return strcmp(a->name ? a->name : "", b->name ? b->name : "");
}

/* The part's members begin at position @first. */
static void add_holes(struct line_member_list *list, size_t first)
{
	size_t end = list->members.count;
	uint64_t covered = list->from;

	if (end > first)
		qsort(list->members.items + first, end - first, sizeof(struct line_member),
		      compare_members);
	for (size_t i = first; i < end; i++) {
		uint64_t start = list->members.items[i].offset - list->part->offset;

		add_member(list, covered, start, NULL, NULL);
		covered = MAX(covered, start + list->members.items[i].size);
	}
	add_member(list, covered, list->to, NULL, NULL);
}

static void add_part(struct line_member_list *list, const struct object_part *part)
{
	size_t first = list->members.count;

	list->part = part;
	list->from = part->offset < 0 ? -(uint64_t)part->offset : 0;
	list->to = MIN(part->size, list->line->line_size - (uint64_t)part->offset);
	if (!part->type) {
		add_member(list, list->from, list->to, part->name, NULL);
		return;
	}
	type_walk(&(struct type_walk){ list->from, list->to, false, add_leaf, list }, part->type,
		  part->size);
	add_holes(list, first);
}

void line_members_list(const struct line_objects *line, struct line_data *data)
{
	struct line_member_list list = { line };

	ARRAY_FOR_EACH(part, &line->parts)
		add_part(&list, part);
	ARRAY_SORT(&list.members, compare_members);
	data->member_count = list.members.count;
	data->members = arena_copy(line->arena, list.members.items, list.members.count,
				   sizeof(*data->members));
	ARRAY_FREE(&list.members);
}
