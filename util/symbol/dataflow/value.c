// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/dataflow/value.h"

static uint64_t magnitude(uint64_t number)
{
	return (int64_t)number < 0 ? -number : number;
}

static int64_t common_stride(uint64_t a, uint64_t b)
{
	a = magnitude(a);
	b = magnitude(b);
	while (b) {
		uint64_t rest = a % b;

		a = b;
		b = rest;
	}
	return (int64_t)a;
}

struct value value_add(struct value a, struct value b)
{
	if (a.base == BASE_ZERO && b.base != BASE_ZERO)
		return value_add(b, a);
	if (a.base == BASE_DISTANCE && b.base == BASE_OBJECT)
		return value_add(b, a);
	if (a.base == BASE_OBJECT && b.base == BASE_DISTANCE) {
		a.object = b.object;
		b.base = BASE_ZERO;
	}
	/* The linker's offset of a variable from the thread pointer stands for its place. */
	if ((a.base == BASE_THREAD && b.base == BASE_TLS) ||
	    (a.base == BASE_TLS && b.base == BASE_THREAD))
		a.base = BASE_TLS;
	else if (b.base != BASE_ZERO)
		return value_unknown(0);
	a.offset += b.offset;
	if (!a.stride || (a.unknown && a.unknown == b.unknown)) {
		a.stride = (int64_t)((uint64_t)a.stride + b.stride);
		a.unknown = b.unknown;
	} else if (b.stride) {
		a.stride = common_stride(a.stride, b.stride);
		a.unknown = 0;
	}
	return a;
}

struct value value_scale(struct value value, int64_t factor)
{
	if (factor == 1)
		return value;
	if (value.base != BASE_ZERO)
		value = value_unknown(0);
	value.offset *= factor;
	value.stride = (int64_t)((uint64_t)value.stride * factor);
	return value;
}

struct value value_multiply(struct value a, struct value b)
{
	if (a.base == BASE_ZERO && !a.stride)
		return value_scale(b, (int64_t)a.offset);
	return b.base == BASE_ZERO && !b.stride ? value_scale(a, (int64_t)b.offset) :
						  value_unknown(0);
}

static bool same_base(const struct value *a, const struct value *b)
{
	const struct pointed_object *x = &a->object, *y = &b->object;

	if (a->base != b->base ||
	    (a->base != BASE_OBJECT && a->base != BASE_VTABLE && a->base != BASE_DISTANCE))
		return a->base == b->base;
	return type_same(x->type, y->type) && x->is_local == y->is_local &&
	       (!x->is_local || x->variable.addr == y->variable.addr || x->name == y->name);
}

struct value value_merge(struct value a, struct value b)
{
	if (a.base == BASE_ITSELF && b.base != BASE_ITSELF)
		return value_merge(b, a);
	if (b.base != BASE_ITSELF && !same_base(&a, &b))
		return value_unknown(0);
	/* Elements of two vectors are alike, but which one it is has no answer. */
	if (b.base == BASE_OBJECT && a.object.alias != b.object.alias)
		a.object.alias = NULL;
	/* Each turn of a loop adds its step once more. */
	uint64_t step = b.base == BASE_ITSELF ? b.offset : b.offset - a.offset;

	if (!step && (!b.stride || (a.stride == b.stride && a.unknown == b.unknown)))
		return a;
	a.stride = common_stride(common_stride(a.stride, b.stride), step);
	a.unknown = 0;
	return a;
}
