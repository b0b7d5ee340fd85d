// SPDX-License-Identifier: GPL-2.0-only
/* The name of what one access touches. */
#include "util/analysis/naming/naming_members.h"

#include <inttypes.h>

#include "util/analysis/naming/naming_path.h"

enum {
	MAX_NAMES = 3
};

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
