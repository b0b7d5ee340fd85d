// SPDX-License-Identifier: GPL-2.0-only
/*
 * A hash table of fixed-size entries, each starting with a member `key` whose size is a multiple
 * of 8 bytes and which has no padding. Entries lie in one array in the order of insertion, so an
 * entry's position is a stable id; pointers last until the next insertion. Nothing is removed.
 * A zeroed table is empty. Any number of threads may look up while none inserts.
 *
 * It is inline, and ours, because the per-sample paths cannot afford a call through a pointer or
 * an allocation for each entry.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "util/base/alloc.h"
#include "util/base/cursor.h"

struct hash_slot {
	uint32_t hash;
	uint32_t entry; /* position + 1, or 0 if the slot is free */
};

struct hash_table {
	void *entries;
	size_t count;
	size_t capacity;
	struct hash_slot *slots;
	size_t slot_mask;
};

static inline uint64_t hash_mix(uint64_t state, uint64_t word)
{
	state = (state ^ word) * 0x9e3779b97f4a7c15;
	state ^= state >> 32;
	return state;
}

static inline uint64_t hash_words(const void *key, size_t size)
{
	uint64_t state = 0;

	/* Keys are a few words of a known size, and -O2 would keep the loop. */
#pragma GCC unroll 4
	for (size_t at = 0; at < size; at += 8)
		state = hash_mix(state, load_u64((const uint8_t *)key + at));
	return hash_mix(state, 0);
}

/* A position in a direct-mapped cache of @slots entries, a power of two above 1. */
static inline size_t hash_top_bits(uint64_t key, uint64_t slots)
{
	return key * 0x9e3779b97f4a7c15 >> (64 - __builtin_ctzll(slots));
}

uint64_t hash_bytes(const void *bytes, size_t size);

/* The slot that holds @key, or the free one where it belongs. */
static inline struct hash_slot *hash_table_probe(const struct hash_table *table, uint32_t hash,
						 const void *key, size_t key_size,
						 size_t entry_size)
{
	for (size_t at = hash;; at++) {
		struct hash_slot *slot = &table->slots[at & table->slot_mask];

		if (!slot->entry)
			return slot;
		if (slot->hash == hash &&
		    !memcmp((char *)table->entries + (slot->entry - 1) * entry_size, key, key_size))
			return slot;
	}
}

static inline void *hash_table_find(const struct hash_table *table, const void *key,
				    size_t key_size, size_t entry_size)
{
	if (!table->count)
		return NULL;
	uint32_t entry =
		hash_table_probe(table, hash_words(key, key_size), key, key_size, entry_size)
			->entry;

	return entry ? (char *)table->entries + (entry - 1) * entry_size : NULL;
}

void hash_table_grow(struct hash_table *table, size_t entry_size);

/* For a batch of keys, first all slots and then all entries: their cache misses then overlap. */
static inline void hash_table_prefetch_slot(const struct hash_table *table, uint32_t hash)
{
	__builtin_prefetch(&table->slots[hash & table->slot_mask]);
}

/* Follows the slots as a lookup would, since a busy table has many collisions. */
__attribute__((always_inline)) static inline void
hash_table_prefetch_entry(const struct hash_table *table, uint32_t hash, size_t entry_size)
{
	const struct hash_slot *slot = &table->slots[hash & table->slot_mask];

	for (size_t at = hash + 1; slot->entry && slot->hash != hash; at++)
		slot = &table->slots[at & table->slot_mask];
	const char *entry =
		(const char *)table->entries + (slot->entry - !!slot->entry) * entry_size;

	__builtin_prefetch(entry);
	__builtin_prefetch(entry + entry_size - 1);
}

static inline void *hash_table_insert_hashed(struct hash_table *table, uint32_t hash,
					     const void *key, size_t key_size, size_t entry_size)
{
	if (UNLIKELY(table->count == table->capacity))
		hash_table_grow(table, entry_size);
	struct hash_slot *slot = hash_table_probe(table, hash, key, key_size, entry_size);

	if (slot->entry)
		return (char *)table->entries + (slot->entry - 1) * entry_size;
	char *entry = (char *)table->entries + table->count++ * entry_size;

	*slot = (struct hash_slot){ hash, table->count };
	memset(entry, 0, entry_size);
	return memcpy(entry, key, key_size);
}

static inline void *hash_table_insert(struct hash_table *table, const void *key, size_t key_size,
				      size_t entry_size)
{
	return hash_table_insert_hashed(table, hash_words(key, key_size), key, key_size,
					entry_size);
}

/* The entry of @type for *@key_pointer, or NULL. */
#define HASH_FIND(table, type, key_pointer) \
	((type *)hash_table_find((table), (key_pointer), sizeof(((type *)0)->key), sizeof(type)))

/* The same, but a missing entry is added, zeroed but for its key. */
#define HASH_INSERT(table, type, key_pointer) \
	((type *)hash_table_insert((table), (key_pointer), sizeof(((type *)0)->key), sizeof(type)))

#define HASH_ENTRIES(table, type) ((type *)(table)->entries)

#define HASH_FOR_EACH(entry, table, type)                  \
	for (__typeof__(type) *(entry) = (table)->entries; \
	     (entry) && (entry) < HASH_ENTRIES(table, type) + (table)->count; (entry)++)

/* Forgets the entries and keeps the memory. */
void hash_table_clear(struct hash_table *table);
void hash_table_fini(struct hash_table *table);
