// SPDX-License-Identifier: GPL-2.0-only
/*
 * The conflicts as recorded only say which types to change. Which members move is decided by
 * replaying: the struct is taken to start a line, the first member that conflicts with an earlier
 * one is moved, and the accesses are played again, until none conflicts. In
 *
 *	struct link { long id[2], rx, cold[12], tx, limit; };
 *
 * let one CPU write rx and tx while another reads id and limit. Only id and rx share a line. Moving
 * rx pushes tx onto the line of limit, which the second replay shows, so limit moves too.
 *
 * Going from the lowest offset moves the fewest members, and gives the same plan wherever the
 * object lay. Where the linker or allocator will put separate objects cannot be replayed.
 */
#include "util/analysis/advice/planner.h"

#include <assert.h>

#include "util/analysis/advice/new_layout.h"
#include "util/base/scoped.h"

enum {
	/* An array of more numbers than this is data to divide up, not a slot for each thread. */
	MAX_SLOTS = 1024,
	MAX_REPLAYS = 256,
};

struct planner {
	struct layout_plan *plan;
	struct arena *arena;
	bool is_full; /* a change found no room */
};

static bool same_text(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}

static bool same_change(const struct layout_change *a, const struct layout_change *b)
{
	if (a->kind != b->kind)
		return false;
	if (a->type && b->type)
		return a->type->member_count == b->type->member_count &&
		       type_same(a->type, b->type);
	return same_text(a->object->name, b->object->name) &&
	       same_text(a->object->alloc_site, b->object->alloc_site);
}

/* The plan's change that is like @change, which it adds if there is none. NULL if it is full. */
static struct layout_change *add_change(struct planner *planner, struct layout_change change)
{
	struct layout_plan *plan = planner->plan;

	for (size_t i = 0; i < plan->count; i++)
		if (same_change(&plan->changes[i], &change))
			return &plan->changes[i];
	if (plan->count == PLAN_MAX_CHANGES) {
		planner->is_full = true;
		return NULL;
	}
	change.language = change.object->language;
	if (change.kind == CHANGE_MEMBERS)
		change.moved = ARENA_NEW(planner->arena, bool, change.type->member_count);
	plan->changes[plan->count] = change;
	return &plan->changes[plan->count++];
}

static void change_type(struct planner *planner, enum change_reason reason,
			const struct line_object *object, const struct data_type *type)
{
	add_change(planner,
		   (struct layout_change){ CHANGE_TYPE, reason, .object = object, .type = type });
}

static void change_object(struct planner *planner, enum change_kind kind, enum change_reason reason,
			  const struct line_object *object)
{
	add_change(planner, (struct layout_change){ kind, reason, .object = object });
}

static bool is_users_variable(const struct line_object *object)
{
	return object && object->name && !object->is_library;
}

static bool can_align_variable(const struct line_object *object)
{
	return is_users_variable(object) && layout_means_of(object->language) == MEANS_ALIGN;
}

/* Whether the call that allocated it knows nothing of its type, as malloc() does. */
static bool is_raw_block(const struct line_object *object)
{
	return object->kind == OBJECT_SLAB || (same_text(object->allocator, "malloc") &&
					       layout_means_of(object->language) == MEANS_ALIGN);
}

static void separate_elements(struct planner *planner, const struct conflict *conflict)
{
	const struct data_type *array = conflict->parent, *element = array->element;
	const struct line_object *object = conflict->high->object;
	bool fills_lines = layout_means_of(object->language) != MEANS_PAD &&
			   element->size % planner->plan->line_size == 0;
	enum change_reason reason = fills_lines ? REASON_ARRAY_START : REASON_ELEMENTS;
	bool is_long = array->count > MAX_SLOTS && element->kind == TYPE_SCALAR;

	if (fills_lines && !conflict->owner && can_align_variable(object))
		change_object(planner, CHANGE_VARIABLE, reason, object);
	else if (fills_lines && !conflict->owner && is_raw_block(object))
		change_object(planner, CHANGE_BLOCK, reason, object);
	else if (is_users_struct(element))
		change_type(planner, reason, object, element);
	else
		add_change(planner, (struct layout_change){ is_long ? CHANGE_RUNS : CHANGE_ELEMENTS,
							    reason, .object = object, .type = array,
							    .owner = conflict->owner,
							    .holder = conflict->holder });
}

static struct layout_change *change_members(struct planner *planner,
					    const struct conflict *conflict)
{
	return add_change(planner, (struct layout_change){ CHANGE_MEMBERS, REASON_MEMBERS,
							   .object = conflict->high->object,
							   .type = conflict->parent });
}

/* Moves a member to end a conflict. False if there is none that could be moved and is not yet. */
static bool separate_members(struct planner *planner, const struct conflict *conflict)
{
	const struct data_type *type = conflict->parent;
	size_t known = planner->plan->count;

	/* Bit-fields and base classes take no alignment, but a member before them does. */
	for (size_t i = conflict->high_member; is_users_struct(type) && i > conflict->low_member;
	     i--) {
		if (!type->members[i].name || type->members[i].bit_size)
			continue;
		struct layout_change *change = change_members(planner, conflict);

		if (change && !change->moved[i])
			return change->moved[i] = true;
		break;
	}
	if (conflict->content)
		change_type(planner, type->is_library ? REASON_LIBRARY : REASON_MEMBERS,
			    conflict->high->object, conflict->content);
	return planner->plan->count > known;
}

/* Ends the first conflict that it can. Sets @is_clean unless one that must go is left. */
static bool improve(struct planner *planner, const struct conflicts *conflicts, bool *is_clean)
{
	size_t known = planner->plan->count;

	*is_clean = true;
	ARRAY_FOR_EACH(conflict, &conflicts->list) {
		if (conflict->kind == CONFLICT_MEMBERS && separate_members(planner, conflict))
			return true;
		if (conflict->kind == CONFLICT_ELEMENTS &&
		    conflict->parent->element->size % planner->plan->line_size == 0)
			separate_elements(planner, conflict);
		if (planner->plan->count > known)
			return true;
		/* The elements of a long array always have neighbours, if others than before. */
		*is_clean &= conflict->kind == CONFLICT_ELEMENTS ||
			     !(conflict->in_finding || conflict->is_new);
	}
	return false;
}

/* Moves members until the replay is clean. False if that cannot be reached. */
static bool settle(struct planner *planner, struct layout_replay *replay)
{
	SCOPED_ARRAY struct conflicts conflicts = { 0 };
	bool is_clean;

	for (int round = 0; round < MAX_REPLAYS; round++) {
		layout_replay_run(replay, planner->plan, &conflicts);
		if (!improve(planner, &conflicts, &is_clean))
			return is_clean;
	}
	return false;
}

/* Whether the plan already leaves @object without neighbours. */
static bool is_isolated(const struct planner *planner, const struct replayed_object *object)
{
	SCOPED(new_layout) layout = { planner->plan };
	struct type_shape shape =
		object->type ? new_layout_shape(&layout, object->type) : (struct type_shape){ 0 };

	return shape.is_changed && shape.alignment >= planner->plan->line_size;
}

/* Makes an object fill whole lines. False if it is not the user's, or too little is known of it. */
static bool isolate(struct planner *planner, const struct replayed_object *replayed)
{
	const struct line_object *object = replayed->object;
	const struct data_type *type = replayed->type;

	if (!object || object->is_library)
		return false;
	enum change_reason reason = object->name ? REASON_VARIABLES :
				    object->allocator || object->kind == OBJECT_SLAB ?
						   REASON_BLOCKS :
						   REASON_OBJECTS;

	if (is_users_struct(type) && !is_raw_block(object))
		change_type(planner, reason, object, type);
	else if (reason == REASON_OBJECTS && type && object->element_size == type->size)
		add_change(planner, (struct layout_change){
					    CHANGE_ELEMENTS, REASON_ELEMENTS, .object = object,
					    .type = type_array(type, 0, planner->arena) });
	else if (object->name)
		change_object(planner, CHANGE_PADDED_VARIABLE, reason, object);
	else if (reason == REASON_BLOCKS)
		change_object(planner, CHANGE_BLOCK, reason, object);
	else
		return false;
	return true;
}

/* What the user would know an object by. It also orders them, as their addresses must not. */
static const char *object_label(const struct line_object *object)
{
	const char *labels[] = { object->name, object->alloc_site, object->type };

	for (size_t i = 0; i < COUNT_OF(labels); i++)
		if (labels[i])
			return labels[i];
	return "";
}

static bool separate_objects(struct planner *planner, const struct conflict *conflict)
{
	const struct replayed_object *low = conflict->low, *high = conflict->high;

	if (is_isolated(planner, low) || is_isolated(planner, high))
		return true;
	/* Both are aligned, because the linker may then order them the other way. */
	if (can_align_variable(high->object)) {
		change_object(planner, CHANGE_VARIABLE, REASON_VARIABLES, high->object);
		if (can_align_variable(low->object))
			change_object(planner, CHANGE_VARIABLE, REASON_VARIABLES, low->object);
		return true;
	}
	if (low->object && high->object &&
	    strcmp(object_label(low->object), object_label(high->object)) > 0)
		return isolate(planner, high) || isolate(planner, low);
	return isolate(planner, low) || isolate(planner, high);
}

static bool choose_changes(struct planner *planner, struct layout_replay *replay)
{
	SCOPED_ARRAY struct conflicts recorded = { 0 };

	layout_replay_run(replay, NULL, &recorded);
	ARRAY_FOR_EACH(conflict, &recorded.list) {
		if (conflict->kind == CONFLICT_ELEMENTS)
			separate_elements(planner, conflict);
		else if (conflict->kind == CONFLICT_MEMBERS && is_users_struct(conflict->parent))
			change_members(planner, conflict);
		else if (conflict->kind == CONFLICT_MEMBERS)
			separate_members(planner, conflict);
	}
	if (!settle(planner, replay))
		return false;
	ARRAY_FOR_EACH(conflict, &recorded.list)
		if (conflict->kind == CONFLICT_OBJECTS)
			separate_objects(planner, conflict);
	return !planner->is_full;
}

static bool moves_any(const struct layout_change *change)
{
	return memchr(change->moved, true, change->type->member_count);
}

/* Whether another change, or an earlier one that is the same, has the effect of @change too. */
static bool is_implied(const struct layout_plan *plan, const struct layout_change *change)
{
	if (change->kind != CHANGE_TYPE && (change->kind != CHANGE_MEMBERS || moves_any(change)))
		return false;
	for (size_t i = 0; i < plan->count; i++) {
		const struct layout_change *other = &plan->changes[i];

		if (other == change || !other->type || !type_same(other->type, change->type))
			continue;
		if (change->kind == CHANGE_MEMBERS ||
		    (other->kind == CHANGE_MEMBERS && moves_any(other) &&
		     layout_means_of(change->language) != MEANS_PAD))
			return true;
	}
	return false;
}

/* A struct in which no member had to move only needs to start a line. */
static void align_start_instead(struct layout_change *change)
{
	bool is_variable = can_align_variable(change->object) &&
			   same_text(change->object->type, change->type->name) &&
			   change->object->size == change->type->size;

	change->kind = is_variable ? CHANGE_VARIABLE : CHANGE_TYPE;
	change->reason = REASON_STRUCT_START;
	change->type = is_variable ? NULL : change->type;
	change->moved = NULL;
}

static void measure_change(struct layout_change *change, struct new_layout *layout)
{
	uint32_t line_size = layout->plan->line_size;

	if (change->kind == CHANGE_ELEMENTS) {
		change->size_before = change->type->element->size;
		change->size_after = new_layout_shape(layout, change->type).stride;
	} else if (change->type) {
		change->size_before = change->type->size;
		change->size_after = new_layout_shape(layout, change->type).size;
	} else if (layout_means_of(change->language) == MEANS_PAD) {
		change->size_before = change->object->size;
		change->size_after = change->size_before + 2 * line_size;
	} else {
		change->size_before = change->object->size;
		change->size_after = ROUND_UP(change->size_before, line_size);
	}
	assert(change->size_after >= change->size_before);
}

static int compare_changes(const void *left, const void *right)
{
	const struct layout_change *a = left, *b = right;

	if (a->reason != b->reason)
		return COMPARE(a->reason, b->reason);
	if (a->kind != b->kind)
		return COMPARE(a->kind, b->kind);
	return a->type ? strcmp(a->type->name, b->type->name) :
			 strcmp(object_label(a->object), object_label(b->object));
}

static void finish(struct layout_plan *plan)
{
	const struct layout_plan draft = *plan;
	SCOPED(new_layout) layout = { &draft };

	plan->count = 0;
	for (size_t i = 0; i < draft.count; i++) {
		struct layout_change change = draft.changes[i];

		if (is_implied(&draft, &draft.changes[i]))
			continue;
		if (change.kind == CHANGE_MEMBERS && !moves_any(&change))
			align_start_instead(&change);
		measure_change(&change, &layout);
		plan->changes[plan->count++] = change;
	}
	qsort(plan->changes, plan->count, sizeof(*plan->changes), compare_changes);
}

void plan_layout(struct layout_plan *plan, const struct advised_line *lines, size_t count,
		 struct access_log *log, struct arena *arena)
{
	struct layout_replay *replay = layout_replay_new(lines, count, plan->line_size, log);
	struct planner planner = { plan, arena };

	if (choose_changes(&planner, replay) && plan->count) {
		finish(plan);
	} else {
		plan->changes[0] = (struct layout_change){ CHANGE_UNNAMED, REASON_UNNAMED,
							   lines->detail->data.language };
		plan->count = 1;
	}
	layout_replay_free(replay);
}
