// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/advice/conflicts.h"

#include "util/base/scoped.h"

/* A boundary that weighs less than this part of the first gets no advice. */
static const double least_part = 0.1;

static bool writes_against(const struct line_access *writer, const struct line_access *other)
{
	for (size_t i = 0; other->thread_count && i < writer->thread_count; i++)
		if (writer->threads[i].writes &&
		    (other->thread_count > 1 || other->threads[0].tid != writer->threads[i].tid))
			return true;
	return false;
}

static bool same_threads(const struct line_access *a, const struct line_access *b)
{
	for (size_t i = 0; a->thread_count == b->thread_count && i < a->thread_count; i++)
		if (a->threads[i].tid != b->threads[i].tid)
			return false;
	return a->thread_count == b->thread_count;
}

/* Such as two words of one mutex, which nobody can move apart. */
static bool in_one_value(const struct line_detail *detail, size_t low, size_t high)
{
	const struct access_place *a = access_place(detail, low), *b = access_place(detail, high);
	const char *a_name = detail->accesses[low].data, *b_name = detail->accesses[high].data;

	return a->type && a->object == b->object && a_name && b_name && !strcmp(a_name, b_name);
}

/* Two objects on the same bytes had them one after the other. */
static bool succeed_each_other(const struct line_object *a, const struct line_object *b)
{
	return a && b && a != b && a->size && b->size &&
	       ((uint64_t)a->offset - b->offset < b->size ||
		(uint64_t)b->offset - a->offset < a->size);
}

bool accesses_conflict(const struct line_detail *detail, size_t one, size_t other)
{
	const struct line_access *a = &detail->accesses[one], *b = &detail->accesses[other];

	/* A lock and the data that it guards are better off together. */
	if (a->truly_shared && b->truly_shared && same_threads(a, b))
		return false;
	return !accesses_overlap(a, b) && (writes_against(a, b) || writes_against(b, a)) &&
	       !in_one_value(detail, one, other) &&
	       !succeed_each_other(access_place(detail, one)->object,
				   access_place(detail, other)->object);
}

const struct access_place *access_place(const struct line_detail *detail, size_t access)
{
	static const struct access_place nowhere;

	return detail->data.places ? &detail->data.places[access] : &nowhere;
}

void access_describe(struct buffer *out, const struct line_access *access)
{
	const char *template_end = access->data ? strrchr(access->data, '>') : NULL;

	if (template_end && template_end[1] == '.')
		buffer_add_text(out, template_end + 2);
	else if (access->data)
		buffer_add_text(out, access->data);
	else if (access->size > 1)
		buffer_printf(out, "bytes %u-%u", access->offset,
			      access->offset + access->size - 1);
	else
		buffer_printf(out, "byte %u", access->offset);
}

static struct boundary boundary_between(const struct line_detail *detail, size_t low, size_t high)
{
	const struct access_place *a = access_place(detail, low), *b = access_place(detail, high);
	struct boundary boundary = { BOUNDARY_UNNAMED, .low = low, .high = high };

	if (a->object && b->object && a->object != b->object)
		boundary.kind = BOUNDARY_OBJECTS;
	for (size_t i = 0; a->object == b->object && i < MIN(a->step_count, b->step_count); i++) {
		const struct path_step *step = &b->steps[i];

		if (step->member == a->steps[i].member && step->index == a->steps[i].index)
			continue;
		if (step->parent != a->steps[i].parent || step->parent->kind == TYPE_UNION)
			break;
		boundary.kind = step->member ? BOUNDARY_MEMBERS : BOUNDARY_ELEMENTS;
		boundary.step = step;
		boundary.depth = i;
		break;
	}
	return boundary;
}

static bool same_change(const struct boundary *a, const struct boundary *b)
{
	return a->kind == b->kind && (!a->step || a->step->parent == b->step->parent);
}

static int heaviest_first(const void *left, const void *right)
{
	const struct boundary *a = left, *b = right;

	return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->high, b->high);
}

struct boundaries {
	ARRAY(struct boundary) list;
};

static void add_conflict(struct boundaries *all, struct boundary boundary, double weight)
{
	boundary.weight = boundary.heaviest = weight;
	ARRAY_FOR_EACH(known, &all->list) {
		if (!same_change(known, &boundary))
			continue;
		boundary.weight = known->weight += weight;
		if (weight > known->heaviest)
			*known = boundary;
		return;
	}
	ARRAY_PUSH(&all->list, boundary);
}

size_t conflicts_find_boundaries(const struct line_detail *detail, struct boundary *found,
				 size_t room)
{
	const struct line_access *accesses = detail->accesses;
	SCOPED_ARRAY struct boundaries all = { 0 };
	size_t count = 0;

	for (size_t high = 0; high < detail->access_count; high++)
		for (size_t low = 0; low < high; low++)
			if (accesses_conflict(detail, low, high))
				add_conflict(&all, boundary_between(detail, low, high),
					     access_weight(&accesses[low]) *
						     access_weight(&accesses[high]));
	ARRAY_SORT(&all.list, heaviest_first);
	ARRAY_FOR_EACH(boundary, &all.list)
		if (count < room && boundary->weight >= least_part * all.list.items->weight)
			found[count++] = *boundary;
	return count;
}
