// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/naming/naming.h"

#include "util/analysis/naming/line_members.h"
#include "util/base/intern.h"
#include "util/symbol/types/type_walk.h"

struct naming {
	struct object_sources sources;
	struct intern member_paths;
};

struct naming *naming_new(struct symbols *symbols, struct recording *recording)
{
	struct naming *naming = xcalloc(1, sizeof(*naming));

	naming->sources =
		(struct object_sources){ symbols, recording->machine.timeline,
					 data_reader_new(symbols), ownership_new(recording) };
	return naming;
}

void naming_free(struct naming *naming)
{
	if (!naming)
		return;
	data_reader_free(naming->sources.reader);
	ownership_free(naming->sources.ownership);
	hash_table_fini(&naming->sources.allocation_sites);
	arena_fini(&naming->sources.arena);
	intern_fini(&naming->member_paths);
	free(naming);
}

struct ownership *naming_ownership(struct naming *naming)
{
	return naming->sources.ownership;
}

/* Where an object comes when they are ordered by offset. */
static size_t rank_of(const struct line_objects *line, size_t position)
{
	const struct line_object *object = &line->objects.items[position];
	size_t rank = 0;

	ARRAY_FOR_EACH(other, &line->objects)
		rank += other->offset < object->offset ||
			(other->offset == object->offset && other < object);
	return rank;
}

static void publish_objects(const struct line_objects *line, struct line_data *data,
			    struct access_place *places)
{
	size_t *ranks = ARENA_NEW(line->arena, size_t, line->objects.count);

	data->object_count = line->objects.count;
	data->objects = ARENA_NEW(line->arena, struct line_object, data->object_count);
	for (size_t i = 0; i < data->object_count; i++) {
		ranks[i] = rank_of(line, i);
		data->objects[ranks[i]] = line->objects.items[i];
	}
	for (size_t i = 0; i < data->member_count; i++)
		data->members[i].object = ranks[data->members[i].object];
	for (size_t i = 0; i < line->access_count; i++)
		if (line->accesses[i].object != NO_POSITION)
			places[i].object = &data->objects[ranks[line->accesses[i].object]];
	data->places = places;
}

/* Programs in every language call C libraries, so C is the answer only if no other is seen. */
static enum source_language language_of(const struct line_objects *line)
{
	size_t votes[LANGUAGE_COUNT] = { 0 };
	enum source_language best = LANGUAGE_C;

	FOR_EACH_ACCESS(access, line) {
		enum source_language language =
			data_language(line->sources->reader, access_code(access));

		if (language == LANGUAGE_C && access->object != NO_POSITION)
			language = line->objects.items[access->object].language;
		if (language != LANGUAGE_C && ++votes[language] > votes[best])
			best = language;
	}
	return best;
}

void naming_describe(struct naming *naming, const struct line_use *use, struct line_detail *detail,
		     struct arena *arena)
{
	size_t count = detail->access_count;
	struct access_place *places = ARENA_NEW(arena, struct access_place, count);
	SCOPED_FREE struct located_access *accesses = xcalloc(count, sizeof(*accesses));
	SCOPED(line_objects) line = {
		&naming->sources, arena, use->line_size, true, accesses, count
	};

	for (size_t i = 0; i < count; i++) {
		const struct line_access *access = &detail->accesses[i];
		uint32_t size = access->size_origin == SIZE_ASSUMED ? 1 : MAX(access->size, 1);

		accesses[i] = (struct located_access){ &use->sites[i], access->offset, size };
	}
	line_objects_find(&line);
	for (size_t i = 0; i < count; i++)
		detail->accesses[i].data = line_members_name(&line, &accesses[i], &places[i]);
	line_members_list(&line, &detail->data);
	detail->data.language = language_of(&line);
	publish_objects(&line, &detail->data, places);
}

/* A place in an object. A block's type, if it is an array, lives in the arena. */
struct typed_place {
	const struct data_type *type; /* or NULL */
	uint64_t offset, size;
};

static struct typed_place place_of(struct naming *naming, const struct access_site *site,
				   struct arena *arena)
{
	struct located_access access = { site, .size = 1 };
	SCOPED(line_objects) line = { &naming->sources, arena, 1, false, &access, 1 };

	line_objects_find(&line);
	if (access.part != NO_POSITION) {
		const struct object_part *part = &line.parts.items[access.part];

		return (struct typed_place){ part->type, -(uint64_t)part->offset, part->size };
	}
	if (access.has_target && access.target.index_step)
		return (struct typed_place){ access.target.object.type, access.target.offset,
					     TYPE_MAX_SIZE };
	return (struct typed_place){ 0 };
}

bool naming_has_sources(struct naming *naming, const struct mapping *code,
			const struct mapping *data)
{
	return ownership_load(naming->sources.ownership) ||
	       data_has_binary(naming->sources.reader, code) ||
	       data_has_binary(naming->sources.reader, data);
}

uint32_t naming_member_size(struct naming *naming, const struct access_site *site)
{
	SCOPED(arena) arena = { 0 };
	struct typed_place place = place_of(naming, site, &arena);
	const struct data_type *scalar =
		place.type ? type_scalar_at(place.type, place.offset) : NULL;

	return scalar ? scalar->size : 0;
}

struct type_search {
	struct naming *naming;
	uint64_t offset;
	struct typed_offset *found;
};

static const char *member_path(struct naming *naming, const struct type_leaf *leaf, size_t first)
{
	SCOPED(buffer) path = { 0 };

	type_path_append(
		&(struct type_path){ leaf, first, leaf->step_count, .hides_indices = true }, &path);
	const char *text = buffer_text(&path);

	return path.size ? intern_text(&naming->member_paths, text + strspn(text, ".%")) : NULL;
}

static bool take_outermost_record(void *context, const struct type_leaf *leaf)
{
	struct type_search *search = context;
	const struct type_step *step = leaf->steps, *end = step + leaf->step_count;

	while (step < end && (!step->member || step->parent->is_library))
		step++;
	if (step == end)
		*search->found =
			(struct typed_offset){ leaf->type->name, search->offset - leaf->offset };
	else
		*search->found = (struct typed_offset){
			step->parent->name, search->offset - step->parent_offset,
			member_path(search->naming, leaf, step - leaf->steps), step->parent
		};
	return false;
}

bool naming_type(struct naming *naming, const struct access_site *site, struct typed_offset *out)
{
	SCOPED(arena) arena = { 0 };
	struct typed_place place = place_of(naming, site, &arena);
	struct type_search search = { naming, place.offset, out };
	struct type_walk walk = { place.offset, place.offset + 1, false, take_outermost_record,
				  &search };

	*out = (struct typed_offset){ 0 };
	if (place.type)
		type_walk(&walk, place.type, place.size);
	return out->type;
}

const struct data_type *naming_find_type(struct naming *naming, const struct mapping *code,
					 const char *name)
{
	return data_find_type(naming->sources.reader, code, name);
}
