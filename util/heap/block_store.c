// SPDX-License-Identifier: GPL-2.0-only
#include "util/heap/block_store.h"

enum {
	PRIORITY_LIMIT = 128
};

/* The products do not wait for each other, as the steps of hash_words() would. */
static uint64_t hash_stack(enum block_kind kind, const uint64_t *returns, size_t depth)
{
	uint64_t sum = kind;

	for (size_t i = 0; i < depth; i++)
		sum += hash_mix(hash_mix(0, returns[i]), i);
	return sum;
}

uint32_t block_store_site(struct block_store *store, enum block_kind kind, const uint64_t *returns,
			  size_t depth)
{
	struct block_table *table = &store->table;
	uint64_t key = hash_stack(kind, returns, depth);
	const struct site_use *known = HASH_FIND(&store->site_uses, struct site_use, &key);

	if (known)
		return known - HASH_ENTRIES(&store->site_uses, struct site_use);
	if (table->sites.count >= STORE_MAX_STACKS && depth > 1)
		return block_store_site(store, kind, returns, 1);
	if (table->sites.count >= 2 * STORE_MAX_STACKS)
		return NO_SITE;
	HASH_INSERT(&store->site_uses, struct site_use, &key);
	ARRAY_PUSH(&table->sites, (struct block_site){ kind, table->returns.count, depth });
	for (size_t i = 0; i < depth; i++)
		ARRAY_PUSH(&table->returns, returns[i]);
	return table->sites.count - 1;
}

/*
 * How likely a sample is to need the block: log2(its lifetime / the blocks from its site), shifted
 * so that it is never negative.
 */
static unsigned priority_of(const struct block_store *store, const struct heap_block *block)
{
	return PRIORITY_LIMIT / 2 - __builtin_clzll((block->until_ns - block->from_ns) | 1) +
	       __builtin_clzll(block_store_site_use(store, block->site)->blocks | 1);
}

static unsigned median_priority(const struct block_store *store)
{
	size_t counts[PRIORITY_LIMIT] = { 0 }, below = 0;
	unsigned priority = 0;

	ARRAY_FOR_EACH(block, &store->table.blocks)
		counts[priority_of(store, block)]++;
	while ((below += counts[priority]) < store->table.blocks.count / 2)
		priority++;
	return priority;
}

static void forget_half(struct block_store *store)
{
	struct block_table *table = &store->table;
	size_t kept = 0;

	store->min_priority = median_priority(store) + 1;
	ARRAY_FOR_EACH(block, &table->blocks)
		if (priority_of(store, block) >= store->min_priority)
			table->blocks.items[kept++] = *block;
	table->left_out += table->blocks.count - kept;
	table->blocks.count = kept;
}

void block_store_add(struct block_store *store, const struct heap_block *block)
{
	if (store->table.blocks.count >= STORE_MAX_BLOCKS)
		forget_half(store);
	if (store->table.blocks.count >= STORE_MAX_BLOCKS / 2 &&
	    priority_of(store, block) < store->min_priority)
		store->table.left_out++;
	else
		ARRAY_PUSH(&store->table.blocks, *block);
}

void block_store_fini(struct block_store *store)
{
	block_table_fini(&store->table);
	hash_table_fini(&store->site_uses);
}
