// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/advice/advice_words.h"

#include <inttypes.h>

bool needs_aligned_allocation(const struct layout_advice *advice, const struct line_object *object)
{
	if (object->kind != OBJECT_HEAP || advice->language == LANGUAGE_RUST)
		return false;
	if (!object->allocator)
		return advice->language == LANGUAGE_C;
	return !strcmp(object->allocator, "malloc");
}

void say_align_declarations(const struct layout_advice *advice, const char *what)
{
	if (advice->language == LANGUAGE_RUST)
		buffer_printf(advice->out, "wrap %s in a #[repr(align(%u))] struct", what,
			      advice->line_size);
	else if (advice->in_kernel)
		buffer_printf(advice->out, "put ____cacheline_aligned_in_smp on %s", what);
	else
		buffer_printf(advice->out, "put alignas(%u) on %s", advice->line_size, what);
}

static void say_wrap_type(const struct layout_advice *advice, const char *type)
{
	if (advice->language == LANGUAGE_RUST)
		buffer_printf(advice->out, "replace %s with #[repr(align(%u))] struct Padded(%s)",
			      type, advice->line_size, type);
	else if (advice->in_kernel)
		buffer_printf(advice->out, "wrap %s in a ____cacheline_aligned_in_smp struct",
			      type);
	else
		buffer_printf(advice->out,
			      "replace %s with struct padded { alignas(%u) %s value; }", type,
			      advice->line_size, type);
}

/* C has no alignas for a struct as a whole, nor for a bit-field. */
static void say_align_c_struct(const struct layout_advice *advice, const struct data_type *type,
			       const char *name)
{
	const struct data_member *first = type->member_count ? type->members : NULL;

	if (advice->in_kernel)
		say_align_declarations(advice, name);
	else if (first && first->name && !first->bit_size)
		buffer_printf(advice->out, "put alignas(%u) on %s, the first member of %s",
			      advice->line_size, first->name, name);
	else
		buffer_printf(advice->out, "declare %s with __attribute__((aligned(%u)))", name,
			      advice->line_size);
}

void say_align_type(const struct layout_advice *advice, const struct data_type *type)
{
	const char *name = type->name ? type->name : "its type";

	if (!is_users_struct(type))
		say_wrap_type(advice, name);
	else if (advice->language == LANGUAGE_RUST)
		buffer_printf(advice->out, "put #[repr(align(%u))] on %s", advice->line_size, name);
	else if (advice->language == LANGUAGE_CXX)
		buffer_printf(advice->out, "declare %s with alignas(%u)", name, advice->line_size);
	else
		say_align_c_struct(advice, type, name);
	if (is_users_struct(type) && type->declared_at)
		buffer_printf(advice->out, " at %s", type->declared_at);
}

void say_sizes(const struct layout_advice *advice, uint64_t before, uint64_t after,
	       const char *suffix)
{
	if (before && before == after)
		buffer_printf(advice->out, " (still %" PRIu64 " bytes%s)", before, suffix);
	else if (before)
		buffer_printf(advice->out, " (%" PRIu64 " -> %" PRIu64 " bytes%s)", before, after,
			      suffix);
}

void say_allocate_aligned(const struct layout_advice *advice, const struct line_object *object,
			  const char *what, uint64_t size)
{
	buffer_printf(advice->out, "allocate %s with ", what);
	if (advice->language == LANGUAGE_RUST)
		buffer_printf(advice->out, "a Layout that is aligned and padded to %u",
			      advice->line_size);
	else if (size && object->allocator && !strncmp(object->allocator, "new", strlen("new")))
		buffer_printf(advice->out, "operator new(%" PRIu64 ", std::align_val_t(%u))",
			      whole_lines(advice, size), advice->line_size);
	else if (size)
		buffer_printf(advice->out, "aligned_alloc(%u, %" PRIu64 ")", advice->line_size,
			      whole_lines(advice, size));
	else
		buffer_printf(advice->out, "aligned_alloc(%u, a multiple of %u)", advice->line_size,
			      advice->line_size);
	if (object->alloc_site)
		buffer_printf(advice->out, " at %s", object->alloc_site);
}

void say_list_item(struct buffer *list, const char *item, size_t left)
{
	buffer_printf(list, "%s%s", item, left > 1 ? ", " : left ? " and " : "");
}
