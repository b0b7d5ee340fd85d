// SPDX-License-Identifier: GPL-2.0-only
/* Checks one piece of evidence for a type against another. */
#include "util/analysis/naming/naming_objects.h"

#include "util/symbol/types/type_walk.h"

struct agreement {
	const struct pointer_target *target;
	uint64_t offset; /* of the access in the part */
	bool found;
};

static bool seek_target(void *context, const struct type_leaf *leaf)
{
	struct agreement *search = context;
	const struct pointer_target *target = search->target;

	for (const struct type_step *step = leaf->steps; step < leaf->steps + leaf->step_count;
	     step++)
		search->found |= type_same(step->parent, target->object.type) &&
				 (target->index_step ||
				  step->parent_offset + target->offset == search->offset);
	return !search->found;
}

bool part_agrees(const struct object_part *part, const struct located_access *access)
{
	struct agreement search = { &access->target, access->offset - part->offset };
	struct type_walk walk = { search.offset, search.offset + 1, true, seek_target, &search };

	if (!covers_offset(part->offset, part->size, access->offset) || !part->type)
		return false;
	if (!access->has_target)
		return true;
	const struct pointed_object *pointed = &access->target.object;

	/* Frames come and go at one address. */
	if (pointed->is_local && pointed->name)
		return part->name == pointed->name && search.offset == access->target.offset;
	const struct data_type *ours = type_innermost(part->type),
			       *its = type_innermost(pointed->type);

	if (its->is_whole)
		return ours->member_count || ours->size == its->size;
	type_walk(&walk, part->type, part->size);
	return search.found;
}
