// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/types/type_walk.h"

#include <assert.h>
#include <inttypes.h>

enum {
	MAX_STEPS = 64,
	/* Unions of unions can hold more members than anyone could list. */
	MAX_PARTS = 4096,
};

struct walker {
	const struct type_walk *walk;
	struct type_step steps[MAX_STEPS];
	size_t depth, parts;
};

static bool walk_part(struct walker *walker, const struct data_type *type, uint64_t offset,
		      uint64_t size);

static bool visit(struct walker *walker, const struct data_type *type, uint64_t offset,
		  uint64_t size, uint64_t run)
{
	struct type_leaf leaf = { type, offset, size, run, walker->steps, walker->depth };

	return walker->walk->visit(walker->walk->context, &leaf);
}

static bool walk_elements(struct walker *walker, const struct data_type *array, uint64_t offset,
			  uint64_t size)
{
	const struct type_walk *walk = walker->walk;
	struct type_step *step = &walker->steps[walker->depth - 1];
	uint64_t stride = array->element->size;
	uint64_t first = walk->from > offset ? (walk->from - offset) / stride : 0;
	uint64_t end = MIN(size / stride, (walk->to - offset + stride - 1) / stride);

	*step = (struct type_step){ array, offset, NULL, first };
	if (stride == 1 && array->element->kind == TYPE_SCALAR)
		return visit(walker, array->element, offset + first, end - first, end - first);
	for (; step->index < end; step->index++)
		if (!walk_part(walker, array->element, offset + step->index * stride, stride))
			return false;
	return true;
}

static bool walk_members(struct walker *walker, const struct data_type *type, uint64_t offset,
			 uint64_t size)
{
	for (size_t i = 0; i < type->member_count; i++) {
		const struct data_member *member = &type->members[i];
		bool takes_rest = i + 1 == type->member_count && size > member->offset &&
				  type_is_open_ended(member->type);

		walker->steps[walker->depth - 1] = (struct type_step){ type, offset, member };
		if (!walk_part(walker, member->type, offset + member->offset,
			       takes_rest ? size - member->offset : member->size))
			return false;
	}
	return true;
}

static bool has_parts(const struct walker *walker, const struct data_type *type)
{
	if (type->kind == TYPE_ARRAY)
		return type->element->size;
	return type->member_count && (!type->is_whole || walker->walk->to_scalars);
}

static bool walk_part(struct walker *walker, const struct data_type *type, uint64_t offset,
		      uint64_t size)
{
	if (!size || offset >= walker->walk->to || offset + size <= walker->walk->from)
		return true;
	if (++walker->parts > MAX_PARTS)
		return false;
	if (!has_parts(walker, type) || walker->depth == MAX_STEPS)
		return visit(walker, type, offset, size, 1);
	walker->depth++;
	bool go_on = type->kind == TYPE_ARRAY ? walk_elements(walker, type, offset, size) :
						walk_members(walker, type, offset, size);

	assert(walker->depth > 0 && walker->depth <= MAX_STEPS);
	walker->depth--;
	return go_on;
}

void type_walk(const struct type_walk *walk, const struct data_type *type, uint64_t size)
{
	struct walker walker;

	walker.walk = walk;
	walker.depth = walker.parts = 0;
	walk_part(&walker, type, 0, MIN(size, TYPE_MAX_SIZE));
}

struct scalar_search {
	uint64_t offset;
	struct scalar_place found;
};

static struct scalar_place place_of_leaf(const struct type_leaf *leaf)
{
	struct scalar_place place = { leaf->type };
	const char *name = NULL;

	for (const struct type_step *step = leaf->steps; step < leaf->steps + leaf->step_count;
	     step++) {
		if (step->parent->is_sequence) {
			place.sequence = step->parent;
			place.sequence_name = name;
		}
		if (step->member && step->member->name && !step->parent->is_library)
			name = step->member->name;
		place.member = step->member;
	}
	return place;
}

static bool offer_scalar(void *context, const struct type_leaf *leaf)
{
	struct scalar_search *search = context;
	const struct data_type *type = leaf->type, *earlier = search->found.type;
	bool is_scalar = type->kind == TYPE_SCALAR || type->kind == TYPE_POINTER;
	bool agrees = !earlier || earlier == type ||
		      (earlier->size == type->size && earlier->kind == TYPE_SCALAR);

	if (!is_scalar || !agrees || leaf->offset != search->offset || leaf->size != type->size)
		search->found = (struct scalar_place){ 0 };
	else if (!earlier)
		search->found = place_of_leaf(leaf);
	return search->found.type;
}

struct scalar_place type_scalar_place(const struct data_type *type, uint64_t offset)
{
	struct scalar_search search = { offset };
	struct type_walk walk = { offset, offset + 1, true, offer_scalar, &search };

	type_walk(&walk, type, type_is_open_ended(type) ? TYPE_MAX_SIZE : type->size);
	return search.found;
}

const struct data_type *type_scalar_at(const struct data_type *type, uint64_t offset)
{
	return type_scalar_place(type, offset).type;
}

static bool knows_index(const struct type_path *path, size_t position)
{
	return position < path->end && position + 1 != path->open_step && !path->hides_indices;
}

static void append_index(const struct type_path *path, size_t position, struct buffer *out)
{
	const struct type_step *step = &path->leaf->steps[position];
	uint64_t first = step->index + step->parent->lower_bound;
	uint64_t run = position + 1 == path->leaf->step_count ? path->leaf->run : 1;

	buffer_printf(out, "%" PRId64, (int64_t)first);
	if (run > 1)
		buffer_printf(out, "%s%" PRId64, step->parent->rank ? ":" : "..",
			      (int64_t)(first + run - 1));
}

/* One pair of brackets takes the steps of all dimensions, in reverse. Returns how many it took. */
static size_t append_subscripts(const struct type_path *path, size_t position, struct buffer *out)
{
	const struct data_type *array = path->leaf->steps[position].parent;

	if (!array->count) {
		type_append_any_index(array->rank, out);
		return 1;
	}
	for (size_t i = array->rank; i--;) {
		buffer_add_text(out, i + 1 == array->rank ? "(" : ",");
		if (knows_index(path, position + i))
			append_index(path, position + i, out);
		else
			buffer_add_text(out, ":");
	}
	buffer_add_text(out, ")");
	return array->rank;
}

void type_path_append(const struct type_path *path, struct buffer *out)
{
	for (size_t i = path->first; i < path->end; i++) {
		const struct type_step *step = &path->leaf->steps[i];

		if (step->member) {
			if (step->member->name)
				buffer_printf(out, "%c%s",
					      step->parent->language == LANGUAGE_FORTRAN ? '%' :
											   '.',
					      step->member->name);
		} else if (step->parent->rank) {
			i += append_subscripts(path, i, out) - 1;
		} else {
			buffer_add_text(out, "[");
			if (knows_index(path, i))
				append_index(path, i, out);
			buffer_add_text(out, "]");
		}
	}
}
