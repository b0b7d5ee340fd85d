// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decides whether an offset from a typed pointer still lies in an object of that type. Given
 * `struct stats { long hits, misses; long cells[4]; } *p`, which is 48 bytes:
 *
 *	p + 8		p->misses
 *	p + 16 + 8 * i	p->cells[i]: the stride is that of an array inside
 *	p + 8 + 48 * i	p[i].misses: the stride is that of the type
 *	p + 8 + 5 * i	nothing
 */
#include "util/symbol/dataflow/pointer_target.h"

#include <assert.h>

#include "util/symbol/types/type_walk.h"

struct array_search {
	uint64_t stride;
	struct pointer_target *target;
};

/* Finds the outermost array on the way to a leaf that an index of this stride can walk. */
static bool find_array(void *context, const struct type_leaf *leaf)
{
	struct array_search *search = context;

	for (size_t i = 0; i < leaf->step_count; i++) {
		const struct data_type *array = leaf->steps[i].parent;

		if (!leaf->steps[i].member && search->stride % array->element->size == 0 &&
		    (search->stride < array->size || !array->count)) {
			search->target->index_step = i + 1;
			break;
		}
	}
	return false;
}

static bool walks_inner_array(struct pointer_target *target, uint64_t stride, uint64_t extent)
{
	struct array_search search = { stride, target };
	struct type_walk walk = { target->offset, target->offset + 1, false, find_array, &search };

	type_walk(&walk, target->object.type, extent);
	return target->index_step;
}

static bool fits_scalar(const struct pointer_target *target, uint32_t size)
{
	const struct data_type *scalar = type_scalar_at(target->object.type, target->offset);

	return scalar && scalar->size == size;
}

bool pointer_target_settle(struct pointer_target *target, uint32_t size)
{
	const struct data_type *type = target->object.type;
	uint64_t stride = target->stride < 0 ? -(uint64_t)target->stride : (uint64_t)target->stride;
	uint64_t extent = type_is_open_ended(type) ? TYPE_MAX_SIZE : type->size;
	bool inside = target->offset < extent;

	/* A pointer to char or long is used for all sorts of things. */
	if (inside && !stride)
		return type->member_count || type->kind == TYPE_ARRAY || fits_scalar(target, size);
	if (inside && walks_inner_array(target, stride, extent))
		return true;
	if (!type->size || extent != type->size || stride % type->size || target->object.is_local)
		return false;
	if (!stride && (!target->object.may_be_array || (int64_t)target->offset < 0))
		return false;
	int64_t rest = (int64_t)target->offset % (int64_t)type->size;

	target->offset = rest < 0 ? type->size + rest : (uint64_t)rest;
	assert(target->offset < type->size);
	target->in_array = true;
	return (stride && type->member_count) || fits_scalar(target, size);
}
