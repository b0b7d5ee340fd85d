// SPDX-License-Identifier: GPL-2.0-only
/* A set of lines, numbered in the order in which they were added. Zeroed is empty. */
#pragma once

#include "util/analysis/contention/line_key.h"
#include "util/sample/address_sieve.h"

struct line_set {
	struct hash_table lines;
};

struct line_set_entry {
	struct line_key key;
};

#define LINE_NOT_IN_SET SIZE_MAX

static inline void line_set_add(struct line_set *set, const struct line_key *line)
{
	HASH_INSERT(&set->lines, struct line_set_entry, line);
}

/* The line's number, or LINE_NOT_IN_SET. Thread-safe while nothing is added. */
static inline size_t line_set_find(const struct line_set *set, const struct line_key *line)
{
	const struct line_set_entry *entry = HASH_FIND(&set->lines, struct line_set_entry, line);

	return entry ? (size_t)(entry - HASH_ENTRIES(&set->lines, struct line_set_entry)) :
		       LINE_NOT_IN_SET;
}

static inline void line_set_make_sieve(const struct line_set *set, uint32_t line_size,
				       struct address_sieve *sieve)
{
	address_sieve_init(sieve, set->lines.count, line_size);
	HASH_FOR_EACH(entry, &set->lines, struct line_set_entry) {
		if (line_key_is_shared(&entry->key))
			address_sieve_add_shared(sieve, entry->key.position);
		else
			address_sieve_add(sieve, entry->key.position);
	}
}

static inline void line_set_fini(struct line_set *set)
{
	hash_table_fini(&set->lines);
}
