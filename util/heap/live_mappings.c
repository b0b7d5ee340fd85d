// SPDX-License-Identifier: GPL-2.0-only
#include "util/heap/live_mappings.h"

/* Every change walks the list. */
enum {
	MAX_MAPPINGS = 1 << 14
};

static void add_part(struct live_mappings *mappings, struct block_store *store, struct block part,
		     uint64_t start, uint64_t end)
{
	if (start >= end)
		return;
	part.start = start;
	part.size = end - start;
	if (mappings->list.count < MAX_MAPPINGS)
		ARRAY_PUSH(&mappings->list, part);
	else
		store->table.left_out++;
}

bool live_mappings_cut(struct live_mappings *mappings, struct block_store *store,
		       const struct block *hole)
{
	bool found = false;

	for (size_t i = mappings->list.count; i--;) {
		struct block old = mappings->list.items[i], rest = old;

		if (!blocks_overlap(&old, hole))
			continue;
		found = true;
		mappings->list.items[i] = mappings->list.items[--mappings->list.count];
		old.until_ns = rest.from_ns = MAX(hole->from_ns, old.from_ns);
		block_store_add(store, &old);
		add_part(mappings, store, rest, old.start, hole->start);
		add_part(mappings, store, rest, hole->start + hole->size, old.start + old.size);
	}
	return found;
}

void live_mappings_add(struct live_mappings *mappings, struct block_store *store,
		       const struct block *mapping)
{
	live_mappings_cut(mappings, store, mapping);
	block_store_site_use(store, mapping->site)->blocks++;
	add_part(mappings, store, *mapping, mapping->start, mapping->start + mapping->size);
}
