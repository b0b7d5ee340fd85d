// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/byte_map.h"

#include "ui/format/phrases.h"
#include "util/base/hash.h"
#include "util/base/scoped.h"

enum {
	CROWD = 8, /* above this many threads, those that do the same share a row */
	MAX_ROWS = 64,
	LONG_NAME = 24,
};

struct thread_entry {
	int64_t key;
	struct byte_map_row row;
	uint32_t first_byte;
};

static uint32_t end_of(const struct line_access *access, uint32_t line_size)
{
	return MIN((uint64_t)access->offset + MAX(access->size, 1), line_size);
}

static void mark_threads(struct hash_table *threads, const struct line_access *access,
			 uint32_t line_size, struct arena *arena)
{
	for (size_t i = 0; i < access->thread_count; i++) {
		const struct thread_use *use = &access->threads[i];
		struct thread_entry *entry =
			HASH_INSERT(threads, struct thread_entry, &(int64_t){ use->tid });

		if (!entry->row.bytes) {
			entry->row = (struct byte_map_row){ use->tid, use->comm, 1,
							    ARENA_NEW(arena, uint8_t, line_size) };
			entry->first_byte = access->offset;
		}
		for (uint32_t at = access->offset; at < end_of(access, line_size); at++) {
			bool certain = at == access->offset || access->size_origin != SIZE_ASSUMED;

			entry->row.bytes[at] |= (use->writes ? BYTE_WRITTEN : BYTE_READ) |
						(certain ? BYTE_CERTAIN : 0);
		}
	}
}

static void mark_shared(struct byte_map *map, const struct line_access *access, struct arena *arena)
{
	if (!access->truly_shared)
		return;
	if (!map->shared)
		map->shared = ARENA_NEW(arena, bool, map->size);
	for (uint32_t at = access->offset; at < end_of(access, map->size); at++)
		map->shared[at] = true;
}

static int by_first_byte(const void *left, const void *right)
{
	const struct thread_entry *a = left, *b = right;

	return a->first_byte != b->first_byte ? COMPARE(a->first_byte, b->first_byte) :
						COMPARE(a->key, b->key);
}

static bool look_alike(const uint8_t *a, const uint8_t *b, uint32_t size)
{
	for (uint32_t at = 0; at < size; at++)
		if (byte_use_letter(a[at]) != byte_use_letter(b[at]))
			return false;
	return true;
}

static void add_row(struct byte_map *map, const struct byte_map_row *row, bool crowded)
{
	for (size_t i = 0; crowded && i < map->row_count; i++) {
		if (look_alike(map->rows[i].bytes, row->bytes, map->size)) {
			map->rows[i].threads++;
			return;
		}
	}
	if (map->row_count < MAX_ROWS)
		map->rows[map->row_count++] = *row;
	else
		map->threads_left_out++;
}

static void add_part(struct byte_map *map, int64_t start, uint64_t size, const char *name)
{
	const struct byte_map_part *last =
		map->part_count ? &map->parts[map->part_count - 1] : NULL;
	int64_t end = MIN(start + (int64_t)MIN(size, INT64_MAX / 2), map->size);
	struct byte_map_part part = { .name = name };

	start = MAX(start, last ? last->offset + last->size : 0);
	if (start >= end)
		return;
	part.offset = start;
	part.size = end - start;
	for (size_t row = 0; row < map->row_count; row++)
		for (int64_t at = start; at < end; at++)
			part.used |= map->rows[row].bytes[at] & BYTE_CERTAIN;
	map->parts[map->part_count++] = part;
}

static void add_parts(struct byte_map *map, const struct line_data *data, struct arena *arena)
{
	map->parts =
		ARENA_NEW(arena, struct byte_map_part, data->member_count + data->object_count);
	for (size_t i = 0; i < data->object_count; i++) {
		const struct line_object *object = &data->objects[i];
		size_t before = map->part_count;

		for (size_t j = 0; j < data->member_count; j++)
			if (data->members[j].object == i)
				add_part(map, data->members[j].offset, data->members[j].size,
					 data->members[j].name);
		if (before == map->part_count)
			add_part(map, object->offset, object->size,
				 object->name ? object->name :
				 object->type ? object->type :
						object_kind_name(object->kind));
	}
}

/* The length of what both start with, up to a step of the path. */
static size_t common_path(const char *a, const char *b)
{
	size_t common = 0;

	for (size_t at = 0; a[at] && a[at] == b[at]; at++)
		if (a[at] == '.' || a[at] == '[')
			common = at;
	return common;
}

/* Leaves "[0].hits" of "worker_stats[0].hits", and "head" of "queue.head". */
static const char *common_start(const struct byte_map *map, struct arena *arena)
{
	const char *first = NULL;
	size_t common = 0;

	for (size_t i = 0; i < map->part_count; i++) {
		const char *name = map->parts[i].used ? map->parts[i].name : NULL;

		if (name) {
			common = first ? MIN(common, common_path(first, name)) :
					 common_path(name, name);
			first = first ? first : name;
		}
	}
	return common ? arena_strndup(arena, first, common + (first[common] == '.')) : "";
}

static void shorten_names(struct byte_map *map, struct arena *arena)
{
	map->common_start = common_start(map, arena);
	for (struct byte_map_part *it = map->parts; it < map->parts + map->part_count; it++)
		if (it->name)
			it->short_name = words_short_name(
				arena, path_after(it->name, map->common_start), LONG_NAME);
}

struct byte_map byte_map_of(const struct line_detail *detail, uint32_t line_size,
			    struct arena *arena)
{
	struct byte_map map = { line_size, ARENA_NEW(arena, struct byte_map_row, MAX_ROWS) };
	SCOPED(hash_table) threads = { 0 };

	for (size_t i = 0; i < detail->access_count; i++) {
		mark_threads(&threads, &detail->accesses[i], line_size, arena);
		map.has_assumptions |= detail->accesses[i].size_origin == SIZE_ASSUMED;
		mark_shared(&map, &detail->accesses[i], arena);
	}
	if (threads.count)
		qsort(threads.entries, threads.count, sizeof(struct thread_entry), by_first_byte);
	HASH_FOR_EACH(entry, &threads, struct thread_entry)
		add_row(&map, &entry->row, threads.count > CROWD);
	add_parts(&map, &detail->data, arena);
	shorten_names(&map, arena);
	return map;
}

const char *byte_map_row_label(const struct byte_map_row *row, struct arena *arena)
{
	if (row->threads > 1)
		return words_count(arena, row->threads, "thread");
	return arena_printf(arena, "%d %s", row->tid, row->comm ? row->comm : "");
}

char byte_use_letter(uint8_t use)
{
	if (!use)
		return 0;
	if (!(use & BYTE_CERTAIN))
		return '?';
	return use & BYTE_WRITTEN ? 'W' : 'r';
}

const char *path_after(const char *path, const char *start)
{
	size_t length = strlen(start);

	if (!length || strncmp(path, start, length) != 0)
		return path;
	return start[length - 1] == '.' || path[length] == '[' ? path + length : path;
}
