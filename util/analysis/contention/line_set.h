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

/* It passes the line before each too, where an access that straddles the two begins. */
static inline void line_set_make_sieve(const struct line_set *set, uint32_t line_size,
				       struct address_sieve *sieve)
{
	address_sieve_init(sieve, 2 * set->lines.count, line_size);
	HASH_FOR_EACH(entry, &set->lines, struct line_set_entry) {
		void (*add)(struct address_sieve *, uint64_t) = line_key_is_shared(&entry->key) ?
									address_sieve_add_shared :
									address_sieve_add;

		add(sieve, entry->key.position);
		add(sieve, entry->key.position - line_size);
	}
}

static inline void line_set_fini(struct line_set *set)
{
	hash_table_fini(&set->lines);
}
