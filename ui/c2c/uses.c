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

static const char *describe_bytes(const struct line_access *access, struct arena *arena)
{
	const char *doubt = access->size_origin == SIZE_ASSUMED ? "?" : "";

	if (access->size <= 1)
		return arena_printf(arena, "%u%s", access->offset, doubt);
	return arena_printf(arena, "%u-%u%s", access->offset, access->offset + access->size - 1,
			    doubt);
}

static struct line_use_row gather(const struct line_detail *detail, size_t first, bool *taken,
				  struct arena *arena)
{
	const struct line_access *access = &detail->accesses[first];
	struct line_use_row row = { access, first };
	struct code_words code = words_code(arena, access);
	SCOPED(id_set) all = { 0 };
	SCOPED(id_set) writers = { 0 };

	for (size_t i = first;
	     i < detail->access_count && detail->accesses[i].offset == access->offset; i++) {
		if (i > first && (taken[i] || access->size != detail->accesses[i].size ||
				  !accesses_share_statement(access, &detail->accesses[i])))
			continue;
		taken[i] = true;
		add_access(&row, &detail->accesses[i], &all, &writers);
	}
	row.bytes = describe_bytes(access, arena);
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
