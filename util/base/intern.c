// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/intern.h"

struct interned {
	uint64_t key;
	const char *text;
};

const char *intern_text(struct intern *pool, const char *text)
{
	/* Strings whose hashes collide take the following keys. */
	for (uint64_t key = hash_bytes(text, strlen(text));; key++) {
		struct interned *entry = HASH_INSERT(&pool->table, struct interned, &key);

		if (!entry->text)
			entry->text = arena_strdup(&pool->arena, text);
		if (!strcmp(entry->text, text))
			return entry->text;
	}
}

void intern_fini(struct intern *pool)
{
	hash_table_fini(&pool->table);
	arena_fini(&pool->arena);
}
