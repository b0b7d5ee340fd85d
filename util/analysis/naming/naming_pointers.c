// SPDX-License-Identifier: GPL-2.0-only
/* Objects that are known by the type of the pointer through which an instruction reached them. */
#include "util/analysis/naming/naming_objects.h"

enum {
	/* Allocators do not honour more, whatever a type asks for. */
	MAX_TRUSTED_ALIGNMENT = 8
};

static const char *found_by(const struct line_objects *line, const struct pointed_object *object)
{
	static const char *const phrases[] = {
		[ORIGIN_VARIABLE] = "the type of the pointer %s",
		[ORIGIN_MEMBER] = "the type of a pointer in %s",
		[ORIGIN_RESULT] = "the type of the pointer that %s returns",
	};

	if (object->is_local)
		return "its place in the stack frame";
	if (!object->name)
		return "the type of the instruction's pointer";
	return arena_printf(line->arena, phrases[object->origin], object->name);
}

static enum object_kind kind_of(const struct located_access *access)
{
	const struct mapping *data = access->site->data;

	if (access->target.object.is_local && access->has_target)
		return OBJECT_STACK;
	if (!data)
		return OBJECT_UNKNOWN;
	if (data->shared)
		return OBJECT_SHARED;
	if (!strncmp(data->backing->path, "[stack", strlen("[stack")))
		return OBJECT_STACK;
	return strcmp(data->backing->path, "[heap]") ? OBJECT_UNKNOWN : OBJECT_HEAP;
}

/* A flexible array reaches at least as far as it was seen to be used. */
static uint64_t used_size(const struct line_objects *line, const struct data_type *type,
			  int64_t start)
{
	uint64_t size = type->size;

	FOR_EACH_ACCESS(other, line)
		if (other->has_target && !other->target.index_step &&
		    type_same(other->target.object.type, type) &&
		    (int64_t)(other->offset - other->target.offset) == start)
			size = MAX(size, other->target.offset + other->size);
	return size;
}

static struct object_part part_of(const struct line_objects *line,
				  const struct located_access *access)
{
	const struct data_type *type = access->target.object.type;
	int64_t offset = (int64_t)(access->offset - access->target.offset);

	return (struct object_part){
		.object = access->object == NO_POSITION ? line->objects.count : access->object,
		.offset = offset,
		.size = type_is_open_ended(type) ? used_size(line, type, offset) : type->size,
		.name = access->target.object.is_local ? access->target.object.name : NULL,
		.type = type,
		.first_ns = access->site->first_ns,
		.last_ns = access->site->last_ns,
	};
}

static void add_object(struct line_objects *line, struct located_access *access,
		       const struct object_part *part)
{
	ARRAY_PUSH(&line->objects,
		   (struct line_object){
			   .kind = kind_of(access),
			   .name = part->name,
			   .type = type_innermost(part->type)->name,
			   .declaration = part->name ? type_declaration(part->type, part->name,
									line->arena) :
						       part->type->name,
			   .found_by = found_by(line, &access->target.object),
			   .language = part->type->language,
			   .offset = part->offset,
			   .size = part->size,
			   .alignment = part->type->alignment,
			   .element_size = type_element_size(part->type),
		   });
}

static bool fills_block(const struct line_object *block, const struct object_part *part,
			const struct pointer_target *target)
{
	uint64_t size = part->type->size;

	if (type_is_open_ended(part->type))
		return target->index_step || part->offset == block->offset;
	if (target->index_step)
		return block->size == size;
	return (block->size == size || (target->in_array && block->size % size == 0)) &&
	       (uint64_t)(part->offset - block->offset) % size == 0;
}

static void add_part_of_block(struct line_objects *line, const struct located_access *access,
			      const struct object_part *part)
{
	struct line_object *block = &line->objects.items[access->object];
	const char *how = found_by(line, &access->target.object);

	if (fills_block(block, part, &access->target)) {
		line_objects_add_typed_block(line, access->object,
					     (struct block_type){ part->type }, how);
	} else if (!access->target.index_step && part->offset >= block->offset &&
		   part->offset - block->offset + part->size <= block->size) {
		block->found_by = block->type ? block->found_by : how;
		block->type = block->type ? block->type : part->type->name;
		ARRAY_PUSH(&line->parts, *part);
	}
}

static void add_part(struct line_objects *line, struct located_access *access)
{
	struct object_part part = part_of(line, access);
	uint64_t start = access_line_address(access) + part.offset;

	if (!access->target.index_step && start % MIN(part.type->alignment, MAX_TRUSTED_ALIGNMENT))
		return;
	if (access->object != NO_POSITION) {
		add_part_of_block(line, access, &part);
	} else if (!access->target.index_step) {
		add_object(line, access, &part);
		ARRAY_PUSH(&line->parts, part);
	}
}

/* Memory is reused, so an access that does not itself know the type must be of the same time. */
static bool may_join(const struct line_objects *line, const struct object_part *part,
		     const struct located_access *access)
{
	const struct pointed_object *pointed = &access->target.object;
	bool knows_type = access->has_target &&
			  (pointed->is_local || !type_innermost(pointed->type)->is_whole);

	if (access->object != NO_POSITION)
		return access->object == part->object;
	return !line->objects.items[part->object].allocator &&
	       ((knows_type && (pointed->is_local || !part->name)) ||
		(access->site->first_ns <= part->last_ns &&
		 part->first_ns <= access->site->last_ns));
}

static void join_part(const struct line_objects *line, struct located_access *access)
{
	ARRAY_FOR_EACH(part, &line->parts) {
		if (access->part != NO_POSITION || !may_join(line, part, access) ||
		    !part_agrees(part, access))
			continue;
		access->object = part->object;
		access->part = part - line->parts.items;
		if (access->has_target) {
			part->first_ns = MIN(part->first_ns, access->site->first_ns);
			part->last_ns = MAX(part->last_ns, access->site->last_ns);
		}
	}
}

/* What the instructions do with a block outweighs what its allocation site suggests. */
static void drop_contradicted_types(struct line_objects *line, const struct located_access *access)
{
	ARRAY_FOR_EACH(part, &line->parts) {
		struct line_object *block = &line->objects.items[part->object];

		if (part->object == access->object && part->type && !part_agrees(part, access)) {
			*part = (struct object_part){ part->object };
			block->type = block->declaration = NULL;
			block->element_size = 0;
			block->found_by = "its recorded allocation";
		}
	}
}

static int compare_largest_first(const void *left, const void *right)
{
	const struct located_access *a = *(struct located_access *const *)left;
	const struct located_access *b = *(struct located_access *const *)right;
	uint64_t a_size = a->target.object.type->size, b_size = b->target.object.type->size;

	if (a->target.object.is_local != b->target.object.is_local)
		return a->target.object.is_local ? -1 : 1;
	return a_size != b_size ? COMPARE(b_size, a_size) : COMPARE(a, b);
}

void line_objects_add_pointed(struct line_objects *line)
{
	SCOPED_ARRAY ARRAY(struct located_access *) typed = { 0 };

	FOR_EACH_ACCESS(access, line) {
		access->has_target = access->part == NO_POSITION &&
				     data_pointer_target(line->sources->reader, access_code(access),
							 &access->target);
		if (access->has_target) {
			drop_contradicted_types(line, access);
			ARRAY_PUSH(&typed, access);
		}
	}
	/* One thread may know a whole struct where another has a pointer to a member. */
	ARRAY_SORT(&typed, compare_largest_first);
	ARRAY_FOR_EACH(access, &typed) {
		join_part(line, *access);
		if ((*access)->part == NO_POSITION)
			add_part(line, *access);
	}
	FOR_EACH_ACCESS(access, line)
		join_part(line, access);
}
