// SPDX-License-Identifier: GPL-2.0-only
/*
 * The hot members are coloured like a graph, the hottest first: each joins the first group in which
 * it has no rival. Every group starts a line and is packed by falling alignment, which leaves no
 * holes, and cold members fill the rest of its last line. For example, with `sent` and `received`
 * written by different threads, and `limit` read by the first:
 *
 *	struct { long sent; char name[56]; long limit; long received; int id; }
 *
 * gives { sent, limit } and { received }, and so the order sent, limit, id, | received, name.
 *
 * The compiler puts base classes and the vtable pointer first, and a flexible array last, so those
 * stay. Neighbouring bit-fields move as one.
 */
#include "util/analysis/layout/member_order.h"

#include <assert.h>

#include "util/base/scoped.h"

enum anchor {
	ANCHOR_NONE,
	ANCHOR_FIRST,
	ANCHOR_LAST,
};

/* Members that move together. */
struct member_run {
	size_t first, count;
	uint64_t offset, size, alignment, accesses;
	enum anchor anchor;
	bool hot, placed;
	size_t group;
	uint64_t new_offset;
};

struct arrangement {
	const struct type_layout *layout;
	struct member_relations relations;
	uint64_t line_size;
	ARRAY(struct member_run) runs;
	size_t group_count;
	struct proposed_member *order;
	size_t ordered;
	uint64_t end;
};

static void arrangement_fini(struct arrangement *self)
{
	ARRAY_FREE(&self->runs);
}

static uint64_t aligned(uint64_t offset, uint64_t alignment)
{
	return (offset + alignment - 1) / alignment * alignment;
}

static enum anchor anchor_of(const struct data_type *type, size_t position)
{
	const struct data_member *member = &type->members[position];

	if (member->is_base || (member->name && !strncmp(member->name, "_vptr", 5)))
		return ANCHOR_FIRST;
	return position + 1 == type->member_count && type_is_open_ended(type) ? ANCHOR_LAST :
										ANCHOR_NONE;
}

static void list_runs(struct arrangement *self, const struct data_type *type)
{
	for (size_t i = 0; i < type->member_count; i++) {
		const struct data_member *member = &type->members[i];
		const struct layout_member *use = &self->layout->members[i];

		if (!i || !member->bit_size || !member[-1].bit_size)
			ARRAY_PUSH(&self->runs,
				   (struct member_run){ i, .offset = member->offset, .alignment = 1,
							.anchor = anchor_of(type, i) });
		struct member_run *run = ARRAY_LAST(&self->runs);

		run->count++;
		run->size = MAX(run->size, member->offset + member->size - run->offset);
		run->alignment = MAX(run->alignment, member->alignment);
		run->accesses += use->loads + use->stores;
		run->hot |= use->hot;
	}
}

static bool share_a_line(const struct arrangement *self, const struct member_run *a,
			 const struct member_run *b)
{
	return a->offset / self->line_size <= (b->offset + MAX(b->size, 1) - 1) / self->line_size &&
	       b->offset / self->line_size <= (a->offset + MAX(a->size, 1) - 1) / self->line_size;
}

/* Members that both move anyway are neither parted nor brought together. */
static bool belong_apart(const struct arrangement *self, const struct member_run *a,
			 const struct member_run *b)
{
	for (size_t i = a->first; a != b && a->hot && b->hot && i < a->first + a->count; i++) {
		for (size_t j = b->first; j < b->first + b->count; j++) {
			enum member_relation relation =
				self->relations.between(self->relations.context, i, j);

			if (relation == MEMBERS_RIVALS ||
			    (relation == MEMBERS_BOTH_SHARED && !share_a_line(self, a, b)))
				return true;
		}
	}
	return false;
}

static bool mixes_writers(const struct arrangement *self)
{
	ARRAY_FOR_EACH(a, &self->runs)
		for (const struct member_run *b = self->runs.items; a->hot && b < a; b++)
			if (share_a_line(self, a, b) && belong_apart(self, a, b))
				return true;
	return false;
}

static int by_offset(const void *left, const void *right)
{
	const struct member_run *a = left, *b = right;

	return a->new_offset != b->new_offset ? COMPARE(a->new_offset, b->new_offset) :
						COMPARE(a->first, b->first);
}

static int by_heat(const void *left, const void *right)
{
	const struct member_run *a = left, *b = right;

	if ((a->anchor == ANCHOR_FIRST) != (b->anchor == ANCHOR_FIRST))
		return a->anchor == ANCHOR_FIRST ? -1 : 1;
	return a->accesses != b->accesses ? COMPARE(b->accesses, a->accesses) :
					    COMPARE(a->first, b->first);
}

static int by_alignment(const void *left, const void *right)
{
	const struct member_run *a = left, *b = right;

	return a->alignment != b->alignment ? COMPARE(b->alignment, a->alignment) :
					      COMPARE(a->first, b->first);
}

/* At each run's new_offset. */
static uint64_t count_hot_lines(struct arrangement *self)
{
	uint64_t lines = 0, next_line = 0;

	ARRAY_SORT(&self->runs, by_offset);
	ARRAY_FOR_EACH(run, &self->runs) {
		uint64_t first = MAX(run->new_offset / self->line_size, next_line);
		uint64_t end = (run->new_offset + MAX(run->size, 1) - 1) / self->line_size + 1;

		if (run->hot && end > first) {
			lines += end - first;
			next_line = end;
		}
	}
	return lines;
}

static void choose_groups(struct arrangement *self)
{
	ARRAY_SORT(&self->runs, by_heat);
	self->group_count = 1;
	ARRAY_FOR_EACH(run, &self->runs) {
		for (const struct member_run *other = self->runs.items;
		     run->hot && run->anchor != ANCHOR_FIRST && other < run;) {
			bool clashes = other->group == run->group && belong_apart(self, run, other);

			run->group += clashes;
			other = clashes ? self->runs.items : other + 1;
		}
		self->group_count = MAX(self->group_count, run->group + 1);
	}
}

static void place(struct arrangement *self, struct member_run *run, bool starts_line)
{
	bool needs_padding = starts_line && self->end;

	run->new_offset =
		run->anchor == ANCHOR_FIRST ?
			run->offset :
			aligned(self->end, starts_line ? MAX(self->line_size, run->alignment) :
							 run->alignment);
	run->placed = true;
	for (size_t i = run->first; i < run->first + run->count; i++)
		self->order[self->ordered++] = (struct proposed_member){
			i, run->new_offset + self->layout->members[i].offset - run->offset,
			needs_padding && i == run->first
		};
	self->end = MAX(self->end, run->new_offset + run->size);
}

static void place_cold(struct arrangement *self, uint64_t limit)
{
	ARRAY_FOR_EACH(run, &self->runs)
		if (!run->placed && !run->hot && !run->anchor &&
		    aligned(self->end, run->alignment) + run->size <= limit)
			place(self, run, false);
}

static bool is_in_group(const struct member_run *run, size_t group)
{
	return run->hot && !run->anchor && run->group == group;
}

/* After cold base classes, the first group moves to the next line if it takes fewer there. */
static bool gains_from_new_line(const struct arrangement *self)
{
	uint64_t size = 0;

	ARRAY_FOR_EACH(run, &self->runs) {
		if (run->anchor == ANCHOR_FIRST && run->hot)
			return false;
		size += is_in_group(run, 0) ? run->size : 0;
	}
	return aligned(self->end % self->line_size + size, self->line_size) >
	       aligned(size, self->line_size);
}

static void place_all(struct arrangement *self)
{
	ARRAY_SORT(&self->runs, by_offset);
	ARRAY_FOR_EACH(run, &self->runs)
		if (run->anchor == ANCHOR_FIRST)
			place(self, run, false);
	ARRAY_SORT(&self->runs, by_alignment);
	for (size_t group = 0; group < self->group_count; group++) {
		bool starts_line = group || gains_from_new_line(self);

		if (starts_line)
			place_cold(self, aligned(self->end, self->line_size));
		ARRAY_FOR_EACH(run, &self->runs) {
			if (is_in_group(run, group)) {
				place(self, run, starts_line);
				starts_line = false;
			}
		}
	}
	place_cold(self, UINT64_MAX);
	ARRAY_FOR_EACH(run, &self->runs)
		if (!run->placed)
			place(self, run, run->group > 0);
	assert(self->ordered == self->layout->member_count);
}

void member_order_find(struct type_layout *layout, const struct data_type *type,
		       struct member_relations relations, uint32_t line_size, struct arena *arena)
{
	SCOPED(arrangement) self = { layout, relations, line_size,
				     .order = ARENA_NEW(arena, struct proposed_member,
							type->member_count) };

	list_runs(&self, type);
	ARRAY_FOR_EACH(run, &self.runs)
		run->new_offset = run->offset;
	layout->hot_lines = layout->hot_lines_needed = count_hot_lines(&self);
	if (type->kind == TYPE_UNION)
		return;
	layout->mixes_writers = mixes_writers(&self);
	choose_groups(&self);
	place_all(&self);
	uint64_t needed = count_hot_lines(&self);

	if (needed >= layout->hot_lines && !layout->mixes_writers)
		return;
	layout->hot_lines_needed = needed;
	layout->order = self.order;
	layout->new_size = aligned(self.end, MAX(type->alignment, 1));
	for (size_t i = 0; i < self.ordered; i++)
		if (self.order[i].starts_line)
			layout->new_size = aligned(layout->new_size, line_size);
}
