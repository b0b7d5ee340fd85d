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

/*
 * The same, for lines that mostly come in the order of their numbers: that saves a cache miss.
 * *@recent is any number at first, and follows the lines that are found.
 */
static inline size_t line_set_find_near(const struct line_set *set, const struct line_key *line,
					size_t *recent)
{
	const struct line_set_entry *entries = HASH_ENTRIES(&set->lines, struct line_set_entry);

	for (size_t near = *recent; near < MIN(*recent + 2, set->lines.count); near++)
		if (entries[near].key.position == line->position &&
		    entries[near].key.space == line->space)
			return *recent = near;
	size_t found = line_set_find(set, line);

	*recent = found == LINE_NOT_IN_SET ? *recent : found;
	return found;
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
