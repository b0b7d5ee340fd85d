// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/types/type.h"

#include <inttypes.h>

#include "util/base/macros.h"

const struct data_type *type_innermost(const struct data_type *type)
{
	while (type->kind == TYPE_ARRAY)
		type = type->element;
	return type;
}

uint64_t type_element_size(const struct data_type *type)
{
	/* std::array is a struct around one. */
	while (type && type->is_library && type->member_count == 1)
		type = type->members->type;
	return type && type->kind == TYPE_ARRAY ? type->element->size : 0;
}

bool type_is_open_ended(const struct data_type *type)
{
	while (type->kind == TYPE_STRUCT && type->member_count)
		type = type->members[type->member_count - 1].type;
	return type->kind == TYPE_ARRAY && !type->count;
}

/* What follows the innermost type in an array's name: "[4][2]". Empty behind a typedef. */
static size_t dimensions_start(const struct data_type *type)
{
	const char *inner = type_innermost(type)->name;
	size_t length = strlen(inner);
	bool spelt_out = !strncmp(type->name, inner, length) && type->name[length] == '[';

	return spelt_out ? length : strlen(type->name);
}

static const char *array_name(const struct data_type *element, uint64_t count, struct arena *arena)
{
	int split = (int)dimensions_start(element);
	const char *name = element->name;

	if (element->language == LANGUAGE_RUST)
		return arena_printf(arena, "[%s; %" PRIu64 "]", name, count);
	if (element->language == LANGUAGE_GO)
		return arena_printf(arena, "[%" PRIu64 "]%s", count, name);
	if (!count)
		return arena_printf(arena, "%.*s[]%s", split, name, name + split);
	return arena_printf(arena, "%.*s[%" PRIu64 "]%s", split, name, count, name + split);
}

struct data_type *type_array(const struct data_type *element, uint64_t count, struct arena *arena)
{
	struct data_type *array = ARENA_NEW(arena, struct data_type, 1);

	if (element->size && count > TYPE_MAX_SIZE / element->size)
		count = 0;
	*array = (struct data_type){ .kind = TYPE_ARRAY,
				     .name = array_name(element, count, arena),
				     .language = element->language,
				     .size = element->size * count,
				     .alignment = element->alignment,
				     .element = element,
				     .count = count };
	return array;
}

uint64_t type_data_end(const struct data_type *type)
{
	uint64_t end = 0;

	for (size_t i = 0; i < type->member_count; i++)
		end = MAX(end, type->members[i].offset + type->members[i].size);
	return end;
}

void type_append_any_index(uint32_t rank, struct buffer *out)
{
	for (uint32_t i = 0; i < rank; i++)
		buffer_add_text(out, i ? ",:" : "(:");
	buffer_add_text(out, rank ? ")" : "[]");
}

const char *type_declaration(const struct data_type *type, const char *name, struct arena *arena)
{
	int split = (int)dimensions_start(type);
	bool ends_in_star = split && type->name[split - 1] == '*';

	if (type->language == LANGUAGE_RUST)
		return arena_printf(arena, "%s: %s", name, type->name);
	if (type->language == LANGUAGE_GO)
		return arena_printf(arena, "var %s %s", name, type->name);
	if (type->language == LANGUAGE_FORTRAN)
		return arena_printf(arena, "%s :: %s", type->name, name);
	return arena_printf(arena, "%.*s%s%s%s", split, type->name, ends_in_star ? "" : " ", name,
			    type->name + split);
}
