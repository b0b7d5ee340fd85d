// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/hash.h"

uint64_t hash_bytes(const void *bytes, size_t size)
{
	size_t whole = size & ~(size_t)7;
	uint64_t tail = 0;

	if (size > whole)
		memcpy(&tail, (const char *)bytes + whole, size - whole);
	return hash_mix(hash_mix(hash_words(bytes, whole), tail), size);
}

void hash_table_grow(struct hash_table *table, size_t entry_size)
{
	size_t capacity = table->capacity ? 2 * table->capacity : 8;
	size_t mask = 2 * capacity - 1;
	struct hash_slot *slots =
		alloc_checked(capacity > INT32_MAX ? NULL : calloc(mask + 1, sizeof(*slots)));

	for (size_t old = 0; old < 2 * table->capacity; old++) {
		size_t at = table->slots[old].hash;

		if (!table->slots[old].entry)
			continue;
		while (slots[at & mask].entry)
			at++;
		slots[at & mask] = table->slots[old];
	}
	free(table->slots);
	table->slots = slots;
	table->slot_mask = mask;
	table->entries = xreallocarray(table->entries, capacity, entry_size);
	table->capacity = capacity;
}

void hash_table_clear(struct hash_table *table)
{
	if (table->count)
		memset(table->slots, 0, (table->slot_mask + 1) * sizeof(*table->slots));
	table->count = 0;
}

void hash_table_fini(struct hash_table *table)
{
	free(table->entries);
	free(table->slots);
	*table = (struct hash_table){ 0 };
}
