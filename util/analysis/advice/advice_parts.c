// SPDX-License-Identifier: GPL-2.0-only
/* Advice for the elements of one array, or the members of one struct. */
#include <inttypes.h>

#include "util/analysis/advice/advice_words.h"
#include "util/base/scoped.h"

/* An array of more numbers than this is data to divide up, not a slot for each thread. */
enum {
	MAX_SLOTS = 1024
};

/* The size of the whole block once @part has grown to @after bytes, where that is plain; or 0. */
static uint64_t grown_size(const struct access_place *place, const struct data_type *part,
			   uint64_t after)
{
	const struct data_type *whole = place->type;

	if (whole == part)
		return place->object->size == part->size ? after : 0;
	if (whole && whole->kind == TYPE_ARRAY && whole->element == part && part->size)
		return place->object->size / part->size * after;
	return 0;
}

static void say_reallocate(const struct layout_advice *advice, const struct access_place *place,
			   const struct data_type *part, uint64_t after)
{
	if (needs_aligned_allocation(advice, place->object)) {
		buffer_add_text(advice->out, ", and ");
		say_allocate_aligned(advice, place->object, "the block",
				     grown_size(place, part, after));
	} else if (advice->language == LANGUAGE_CXX && place->object->kind == OBJECT_HEAP) {
		buffer_add_text(advice->out, "; new honours that from C++17 on");
	}
}

static void say_align_start(const struct layout_advice *advice, const struct access_place *place,
			    const struct path_step *step)
{
	buffer_printf(advice->out,
		      "the elements are %" PRIu64 " bytes already, but the first starts %" PRIu64
		      " bytes into a line: ",
		      step->parent->element->size,
		      (uint64_t)step->parent_offset % advice->line_size);
	if (step == place->steps && needs_aligned_allocation(advice, place->object)) {
		say_allocate_aligned(advice, place->object, "them", place->object->size);
		return;
	}
	say_align_type(advice, step->parent->element);
	say_reallocate(advice, place, step->parent->element, step->parent->element->size);
}

static void say_pad_rows(const struct layout_advice *advice, const struct access_place *place,
			 const struct path_step *step)
{
	const struct data_type *row = step->parent->element;

	buffer_add_text(advice->out, "give each row its own line: ");
	if (advice->language != LANGUAGE_RUST)
		buffer_add_text(advice->out, "make a struct of the row and ");
	say_align_declarations(advice,
			       advice->language == LANGUAGE_RUST ? "the row" : "its member");
	say_sizes(advice, row->size, whole_lines(advice, row->size), " each");
	say_reallocate(advice, place, row, whole_lines(advice, row->size));
}

bool advise_on_elements(const struct layout_advice *advice, const struct boundary *boundary)
{
	const struct access_place *place = access_place(advice->detail, boundary->high);
	const struct data_type *array = boundary->step->parent, *element = array->element;
	uint64_t after = whole_lines(advice, element->size);

	if (!element->size)
		return false;
	if (element->kind == TYPE_ARRAY) {
		say_pad_rows(advice, place, boundary->step);
	} else if (element->size == after) {
		say_align_start(advice, place, boundary->step);
	} else if (array->count > MAX_SLOTS && element->kind == TYPE_SCALAR) {
		buffer_printf(
			advice->out,
			"give each thread a run of elements that starts and ends on a %u-byte "
			"line, or let it work in a local variable and store the result once",
			advice->line_size);
	} else {
		buffer_add_text(advice->out, "give each element its own line: ");
		say_align_type(advice, element);
		say_sizes(advice, element->size, after, " each");
		say_reallocate(advice, place, element, after);
	}
	return true;
}

/* The member of the boundary's struct that an access lies in, or NULL. */
static const struct data_member *member_of(const struct line_detail *detail,
					   const struct boundary *boundary, size_t access)
{
	const struct access_place *place = access_place(detail, access);

	if (boundary->depth >= place->step_count)
		return NULL;
	const struct path_step *step = &place->steps[boundary->depth];

	return step->parent == boundary->step->parent &&
			       step->parent_offset == boundary->step->parent_offset ?
		       step->member :
		       NULL;
}

/* Marks the fewest members that must each start a line. Returns how many. */
static size_t choose_starters(const struct line_detail *detail, const struct boundary *boundary,
			      bool *starts)
{
	const struct data_member *members = boundary->step->parent->members, *group = members;
	size_t count = 0;

	for (size_t high = 0; high < detail->access_count; high++) {
		const struct data_member *member = member_of(detail, boundary, high);

		for (size_t low = 0; member && low < high; low++) {
			const struct data_member *earlier = member_of(detail, boundary, low);

			if (earlier && group <= earlier && earlier < member &&
			    accesses_conflict(detail, low, high)) {
				starts[member - members] = true;
				group = member;
				count++;
			}
		}
	}
	return count;
}

/* Rust orders the fields to leave no holes, and there the wrapper pads a field too. */
static uint64_t size_with_starters(const struct layout_advice *advice, const struct data_type *type,
				   const bool *starts)
{
	uint64_t end = 0;

	for (size_t i = 0; i < type->member_count; i++) {
		const struct data_member *member = &type->members[i];
		uint64_t old_end = i ? member[-1].offset + member[-1].size : 0;

		if (advice->language == LANGUAGE_RUST)
			end += starts[i] ? whole_lines(advice, member->size) : member->size;
		else if (starts[i])
			end = whole_lines(advice, end) + member->size;
		else if (member->bit_size || member->offset < old_end)
			end += member->offset + member->size - old_end;
		else
			end = ROUND_UP(end, MAX(member->alignment, 1)) + member->size;
	}
	return whole_lines(advice, end);
}

/* False if alignas cannot be put on one of them. */
static bool list_starters(struct buffer *names, const struct data_type *type, const bool *starts,
			  size_t left)
{
	for (size_t i = 0; i < type->member_count; i++) {
		if (starts[i] && (!type->members[i].name || type->members[i].bit_size))
			return false;
		if (starts[i])
			say_list_item(names, type->members[i].name, --left);
	}
	return names->size;
}

/* The library's struct, such as that of a shared pointer, has the user's inside it. */
static bool advise_on_content(const struct layout_advice *advice, const struct boundary *boundary)
{
	const struct access_place *place = access_place(advice->detail, boundary->high);

	for (size_t i = boundary->depth; i < place->step_count; i++) {
		const struct data_type *type = place->steps[i].parent;

		if (!is_users_struct(type))
			continue;
		buffer_add_text(advice->out, "move your data away from the library's: ");
		say_align_type(advice, type);
		say_sizes(advice, type->size, whole_lines(advice, type->size), "");
		return true;
	}
	return false;
}

bool advise_on_members(const struct layout_advice *advice, const struct boundary *boundary)
{
	const struct data_type *type = boundary->step->parent;
	SCOPED_FREE bool *starts = xcalloc(type->member_count, sizeof(*starts));
	SCOPED(buffer) names = { 0 };

	if (type->is_library)
		return advise_on_content(advice, boundary);
	if (!list_starters(&names, type, starts, choose_starters(advice->detail, boundary, starts)))
		return false;
	uint64_t after = size_with_starters(advice, type, starts);

	buffer_printf(advice->out,
		      "move the members of %s apart: ", type->name ? type->name : "the struct");
	say_align_declarations(advice, buffer_text(&names));
	say_sizes(advice, type->size, after, "");
	say_reallocate(advice, access_place(advice->detail, boundary->high), type, after);
	return true;
}
