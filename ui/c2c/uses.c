// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/uses.h"

#include "ui/c2c/queries.h"
#include "ui/c2c/words.h"
#include "util/base/id_set.h"
#include "util/base/scoped.h"

enum {
	MAX_THREAD_LIST = 15
};

static const char *describe_threads(const struct id_set *all, const struct id_set *writers,
				    struct arena *arena)
{
	const char *verb = !writers->ids.count		       ? "read" :
			   writers->ids.count < all->ids.count ? "used" :
								 "written";
	const char *list = words_ids(arena, (struct id_list){ all->ids.items, all->ids.count });

	if (!all->ids.count || strlen(list) > MAX_THREAD_LIST)
		return arena_printf(arena, "%s by %s", verb,
				    words_count(arena, all->ids.count, "thread"));
	return arena_printf(arena, "%s by thread%s %s", verb, all->ids.count > 1 ? "s" : "", list);
}

static void add_access(struct line_use_row *row, const struct line_access *access,
		       struct id_set *all, struct id_set *writers)
{
	row->loads += access->loads;
	row->stores += access->stores;
	row->contended += access->contended;
	row->writes |= access->writes;
	row->truly_shared |= access->truly_shared;
	for (size_t i = 0; i < access->thread_count; i++) {
		id_set_add(all, access->threads[i].tid);
		if (access->threads[i].writes)
			id_set_add(writers, access->threads[i].tid);
	}
}

static const char *describe_bytes(const struct line_access *first, uint32_t end,
				  struct arena *arena)
{
	const char *doubt = first->size_origin == SIZE_ASSUMED ? "?" : "";

	if (end <= first->offset + 1)
		return arena_printf(arena, "%u%s", first->offset, doubt);
	return arena_printf(arena, "%u-%u%s", first->offset, end - 1, doubt);
}

static bool have_same_threads(const struct line_access *a, const struct line_access *b)
{
	for (size_t i = 0; i < MIN(a->thread_count, b->thread_count); i++)
		if (a->threads[i].tid != b->threads[i].tid)
			return false;
	return a->thread_count == b->thread_count;
}

/*
 * One call of pthread_mutex_lock touches several fields of the lock, and is still one use. If the
 * threads differ, though, they may be on two locks that have one name.
 */
static bool are_one_use(const struct line_access *a, const struct line_access *b)
{
	if (!accesses_share_statement(a, b))
		return false;
	if (a->offset == b->offset && a->size == b->size)
		return true;
	return a->own.is_caller && a->data && b->data && !strcmp(a->data, b->data) &&
	       have_same_threads(a, b);
}

static struct line_use_row gather(const struct line_detail *detail, size_t first, bool *taken,
				  struct arena *arena)
{
	const struct line_access *access = &detail->accesses[first];
	struct line_use_row row = { access, first };
	struct code_words code = words_code(arena, access);
	SCOPED(id_set) all = { 0 };
	SCOPED(id_set) writers = { 0 };
	uint32_t end = 0;

	for (size_t i = first; i < detail->access_count; i++) {
		const struct line_access *other = &detail->accesses[i];

		if (other->offset != access->offset && !access->own.is_caller)
			break;
		if (i > first && (taken[i] || !are_one_use(access, other)))
			continue;
		taken[i] = true;
		end = MAX(end, other->offset + other->size);
		add_access(&row, other, &all, &writers);
	}
	row.bytes = describe_bytes(access, end, arena);
	row.who = describe_threads(&all, &writers, arena);
	row.function = code.function;
	row.srcline = code.srcline;
	row.library_function = code.library_function;
	return row;
}

static int by_position(const void *left, const void *right)
{
	const struct line_use_row *a = left, *b = right;

	return COMPARE(a->position, b->position);
}

static int by_samples(const void *left, const void *right)
{
	const struct line_use_row *a = left, *b = right;
	int order = COMPARE(b->loads + b->stores, a->loads + a->stores);

	return order ? order : by_position(a, b);
}

/* The writer causes the trouble however seldom it is sampled, so the busiest one always stays. */
static void keep_busiest(struct line_uses *uses, size_t most)
{
	size_t writer = 0;

	qsort(uses->rows, uses->count, sizeof(*uses->rows), by_samples);
	while (writer < uses->count && !uses->rows[writer].writes)
		writer++;
	if (writer >= most && writer < uses->count)
		uses->rows[most - 1] = uses->rows[writer];
	uses->left_out = uses->count - most;
	uses->count = most;
	qsort(uses->rows, uses->count, sizeof(*uses->rows), by_position);
}

struct line_uses line_uses_of(const struct line_detail *detail, size_t most, struct arena *arena)
{
	struct line_uses uses = { ARENA_NEW(arena, struct line_use_row, detail->access_count) };
	bool *taken = ARENA_NEW(arena, bool, detail->access_count);

	for (size_t i = 0; i < detail->access_count; i++)
		if (!taken[i])
			uses.rows[uses.count++] = gather(detail, i, taken, arena);
	if (uses.count > most)
		keep_busiest(&uses, most);
	return uses;
}
