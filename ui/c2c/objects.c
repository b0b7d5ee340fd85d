// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/objects.h"

#include "ui/c2c/queries.h"
#include "ui/format/phrases.h"
#include "util/base/buffer.h"
#include "util/base/scoped.h"

static const char *declaration_of(const struct line_object *object, struct arena *arena)
{
	if (object->declaration)
		return object->declaration;
	if (object->type && object->name)
		return arena_printf(arena, "%s %s", object->type, object->name);
	if (object->type || object->name)
		return object->type ? object->type : object->name;
	return object->size ? words_count(arena, object->size, "byte") : "unnamed memory";
}

static const char *origin_of(const struct line_object *object, struct arena *arena)
{
	SCOPED(buffer) text = { 0 };

	buffer_add_text(&text, object_kind_name(object->kind));
	if (object->alloc_site || object->alloc_function)
		buffer_add_text(&text, ", allocated");
	else if (object->declared_at || object->module)
		buffer_printf(&text, ", %s",
			      object->declared_at ? object->declared_at : object->module);
	if (object->alloc_site)
		buffer_printf(&text, " at %s", object->alloc_site);
	if (object->alloc_function)
		buffer_printf(&text, " in %s", words_short_name(arena, object->alloc_function, 40));
	return strcmp(buffer_text(&text), "unknown") ?
		       arena_printf(arena, "(%s)", buffer_text(&text)) :
		       "";
}

static void add(struct described_objects *all, const struct line_object *object,
		struct arena *arena)
{
	struct object_words words = { object, 1, declaration_of(object, arena),
				      origin_of(object, arena) };
	struct object_words *last = all->count ? &all->items[all->count - 1] : NULL;

	if (last && !strcmp(last->what, words.what) && !strcmp(last->origin, words.origin))
		last->count++;
	else
		all->items[all->count++] = words;
}

struct described_objects objects_describe(const struct line_detail *detail, struct arena *arena)
{
	const struct line_data *data = &detail->data;
	struct described_objects all = { ARENA_NEW(arena, struct object_words,
						   data->object_count) };

	for (size_t i = 0; i < data->object_count; i++)
		if (object_is_used(&data->objects[i], detail))
			add(&all, &data->objects[i], arena);
	for (struct object_words *it = all.items; it < all.items + all.count; it++)
		if (it->count > 1)
			it->what = arena_printf(arena, "%zu x %s", it->count, it->what);
	return all;
}
