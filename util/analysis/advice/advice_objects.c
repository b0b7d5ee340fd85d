// SPDX-License-Identifier: GPL-2.0-only
/* Advice for separate variables or blocks that happen to be neighbours. */
#include "util/analysis/advice/advice_words.h"
#include "util/base/scoped.h"

static bool has_conflict(const struct line_detail *detail, const struct line_object *object)
{
	for (size_t a = 0; a < detail->access_count; a++)
		for (size_t b = 0;
		     access_place(detail, a)->object == object && b < detail->access_count; b++)
			if (access_place(detail, b)->object != object &&
			    accesses_conflict(detail, a, b))
				return true;
	return false;
}

static bool advise_on_variables(const struct layout_advice *advice)
{
	const struct line_data *data = &advice->detail->data;
	SCOPED_ARRAY ARRAY(const struct line_object *) variables = { 0 };
	SCOPED(buffer) names = { 0 };
	uint64_t before = 0, after = 0;

	for (size_t i = 0; i < data->object_count; i++)
		if (data->objects[i].name && has_conflict(advice->detail, &data->objects[i]))
			ARRAY_PUSH(&variables, &data->objects[i]);
	if (variables.count < 2)
		return false;
	for (size_t i = 0; i < variables.count; i++) {
		say_list_item(&names, variables.items[i]->name, variables.count - i - 1);
		before += variables.items[i]->size;
		after += whole_lines(advice, variables.items[i]->size);
	}
	buffer_add_text(advice->out, "give each variable its own line: ");
	say_align_declarations(advice, buffer_text(&names));
	say_sizes(advice, before, after, " in all");
	return true;
}

static void say_align_block(const struct layout_advice *advice, const struct access_place *place)
{
	const struct line_object *block = place->object;
	const struct data_type *type = place->type;

	if (block->kind == OBJECT_SLAB) {
		buffer_printf(advice->out,
			      "take it from a cache with SLAB_HWCACHE_ALIGN and objects "
			      "of at least %u bytes",
			      advice->line_size);
	} else if (type && type->kind != TYPE_ARRAY && !needs_aligned_allocation(advice, block)) {
		say_align_type(advice, type);
	} else {
		say_allocate_aligned(advice, block, "it", block->size);
	}
	say_sizes(advice, block->size, whole_lines(advice, block->size), "");
}

static bool is_allocated(const struct line_object *object)
{
	return object->kind == OBJECT_HEAP || object->kind == OBJECT_SLAB;
}

/* A block that starts a line and fills its last one has no neighbours, so one change is enough. */
static bool advise_on_blocks(const struct layout_advice *advice, const struct boundary *boundary)
{
	const struct access_place *low = access_place(advice->detail, boundary->low);
	const struct access_place *high = access_place(advice->detail, boundary->high);

	if (!is_allocated(low->object) || !is_allocated(high->object))
		return false;
	const char *low_site = low->object->alloc_site, *high_site = high->object->alloc_site;
	bool alike = low_site && high_site ? !strcmp(low_site, high_site) : low->type == high->type;
	const struct access_place *chosen = high->object->size ? high : low;

	if (alike)
		buffer_add_text(advice->out, "give each block its own line: ");
	else
		buffer_printf(advice->out, "give the %s block a line of its own: ",
			      chosen == high ? "later" : "earlier");
	say_align_block(advice, chosen);
	return true;
}

/* Only pointers told of them, so they may be elements of one array or blocks of their own. */
static bool advise_on_instances(const struct layout_advice *advice, const struct boundary *boundary)
{
	const struct data_type *type = access_place(advice->detail, boundary->low)->type;

	if (!type || type != access_place(advice->detail, boundary->high)->type ||
	    !is_users_struct(type))
		return false;
	buffer_add_text(advice->out, "give each object its own line: ");
	say_align_type(advice, type);
	say_sizes(advice, type->size, whole_lines(advice, type->size), " each");
	if (!advice->in_kernel)
		buffer_add_text(advice->out,
				". If they are allocated, --heap shows where, and whether that "
				"call needs a change too");
	return true;
}

bool advise_on_objects(const struct layout_advice *advice, const struct boundary *boundary)
{
	return advise_on_blocks(advice, boundary) || advise_on_variables(advice) ||
	       advise_on_instances(advice, boundary);
}
