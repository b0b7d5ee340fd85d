// SPDX-License-Identifier: GPL-2.0-only
#include "util/heap/ledger.h"

#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	MAX_DISOWNED = 1 << 17,
	MAX_MAPPINGS = 1 << 14, /* every change walks the list */
	SPARE_ENTRIES = 1 << 15,
	CACHED_ENTRIES = 512,
	HUGE_PAGE_BYTES = 2 << 20,
	MIN_FILL_DIVISOR = 16,
	REGION_SHIFT = 16,
	MAX_GAP_NS = 100 * 1000,
};

struct ledger_entry {
	struct entry_key {
		uint64_t start, image;
	} key;
	struct heap_block block;
	uint64_t freed_after; /* ledger.allocations when it was freed */
};

static bool is_live(const struct heap_block *block)
{
	return block->until_ns == BLOCK_NEVER_FREED;
}

/*
 * Once too many blocks are live, most are left out, and looking each up when it is freed would miss
 * the cache. A small table of the 64 KiB regions that ever had an entry answers for those.
 */
static size_t region_of(uint64_t start)
{
	return (start >> REGION_SHIFT) % LEDGER_REGIONS;
}

static struct ledger_entry *find_entry(const struct ledger *ledger, uint32_t image, uint64_t start)
{
	struct entry_key key = { start, image };

	return ledger->region_used[region_of(start)] ?
		       HASH_FIND(&ledger->by_address, struct ledger_entry, &key) :
		       NULL;
}

static void end_entry(struct ledger *ledger, struct ledger_entry *entry, uint64_t time_ns)
{
	if (!is_live(&entry->block))
		return;
	assert(ledger->live && ledger->images.items[entry->block.image].live);
	entry->block.until_ns = MAX(time_ns, entry->block.from_ns);
	entry->freed_after = ledger->allocations;
	block_store_site_use(&ledger->store, entry->block.site)->live--;
	ledger->images.items[entry->block.image].live--;
	ledger->live--;
}

static void advise_huge_pages(void *start, size_t size)
{
	size_t into_page = (uintptr_t)start % getpagesize();

	if (size >= HUGE_PAGE_BYTES)
		madvise((char *)start - into_page, size + into_page, MADV_HUGEPAGE);
}

/*
 * The table grows early, since each collision is a mispredicted branch. Lookups are spread over
 * tens of megabytes, so with small pages each would miss the TLB too.
 */
static struct ledger_entry *insert_entry(struct hash_table *table, const struct entry_key *key)
{
	if (table->count == table->capacity / 2) {
		hash_table_grow(table, sizeof(struct ledger_entry));
		advise_huge_pages(table->entries, table->capacity * sizeof(struct ledger_entry));
		advise_huge_pages(table->slots, (table->slot_mask + 1) * sizeof(*table->slots));
	}
	return HASH_INSERT(table, struct ledger_entry, key);
}

/* Moves the blocks that have ended to the store. */
static void compact(struct ledger *ledger)
{
	struct hash_table old = ledger->by_address;
	/* Otherwise it is refilled in place: an entry never moves up. */
	bool shrinks = old.count < old.capacity / MIN_FILL_DIVISOR;

	if (shrinks)
		ledger->by_address = (struct hash_table){ 0 };
	hash_table_clear(&ledger->by_address);
	HASH_FOR_EACH(place, &old, struct ledger_entry) {
		struct ledger_entry entry = *place;
		uint64_t end_ns = ledger->images.items[entry.block.image].end_ns;

		if (end_ns)
			end_entry(ledger, &entry, end_ns);
		if (is_live(&entry.block))
			*insert_entry(&ledger->by_address, &entry.key) = entry;
		else
			block_store_add(&ledger->store, &entry.block);
	}
	if (shrinks)
		hash_table_fini(&old);
	ledger->orphaned = 0;
	assert(ledger->by_address.count == ledger->live);
}

/* A loop that frees a block and gets it straight back makes one long block, not millions. */
static bool continues(const struct ledger *ledger, const struct ledger_entry *freed,
		      const struct heap_block *block)
{
	if (freed->block.site != block->site || freed->block.size != block->size ||
	    block->from_ns - freed->block.until_ns > MAX_GAP_NS ||
	    ledger->allocations - freed->freed_after > LEDGER_RECENT)
		return false;
	for (uint64_t i = freed->freed_after; i < ledger->allocations; i++)
		if (blocks_overlap(&ledger->recent[i % LEDGER_RECENT], block))
			return false;
	return true;
}

static bool has_room(const struct ledger *ledger, uint32_t site)
{
	return site != NO_SITE &&
	       (ledger->live < LEDGER_MANY_LIVE ||
		(ledger->live < 2 * LEDGER_MANY_LIVE &&
		 block_store_site_use(&ledger->store, site)->live < LEDGER_FEW_OF_A_SITE));
}

/* @entry is the one for the block's address, or NULL. */
static void add_heap_block(struct ledger *ledger, struct ledger_entry *entry,
			   const struct heap_block *block)
{
	struct entry_key key = { block->start, block->image };

	if (entry)
		end_entry(ledger, entry, block->from_ns);
	if (!has_room(ledger, block->site)) {
		ledger->store.table.left_out++;
		return;
	}
	struct site_use *use = block_store_site_use(&ledger->store, block->site);

	use->live++;
	ledger->images.items[block->image].live++;
	ledger->live++;
	if (entry && continues(ledger, entry, block)) {
		entry->block.until_ns = BLOCK_NEVER_FREED;
		return;
	}
	use->blocks++;
	if (entry)
		block_store_add(&ledger->store, &entry->block);
	else
		entry = insert_entry(&ledger->by_address, &key);
	entry->block = *block;
	ledger->region_used[region_of(block->start)] = true;
}

static void add_mapping_part(struct ledger *ledger, struct heap_block part, uint64_t start,
			     uint64_t end)
{
	if (start >= end)
		return;
	part.start = start;
	part.size = end - start;
	if (ledger->mappings.count < MAX_MAPPINGS)
		ARRAY_PUSH(&ledger->mappings, part);
	else
		ledger->store.table.left_out++;
}

/*
 * Unlike other blocks, a mapping can be given back in parts. Ends the mappings under @hole, and
 * starts what is left of them anew. False if there were none.
 */
static bool cut_mappings(struct ledger *ledger, const struct heap_block *hole)
{
	bool found = false;

	for (size_t i = ledger->mappings.count; i--;) {
		struct heap_block old = ledger->mappings.items[i], rest = old;

		if (!blocks_overlap(&old, hole))
			continue;
		found = true;
		ledger->mappings.items[i] = ledger->mappings.items[--ledger->mappings.count];
		old.until_ns = rest.from_ns = MAX(hole->from_ns, old.from_ns);
		block_store_add(&ledger->store, &old);
		add_mapping_part(ledger, rest, old.start, hole->start);
		add_mapping_part(ledger, rest, hole->start + hole->size, old.start + old.size);
	}
	return found;
}

/* It replaces whatever was mapped there. */
static void add_mapping(struct ledger *ledger, const struct heap_block *mapping)
{
	cut_mappings(ledger, mapping);
	block_store_site_use(&ledger->store, mapping->site)->blocks++;
	add_mapping_part(ledger, *mapping, mapping->start, mapping->start + mapping->size);
}

/* Notes that a child no longer has what it may have inherited. */
static void disown(struct ledger *ledger, struct heap_block gone)
{
	struct block_image *image = &ledger->store.table.images.items[gone.image];

	if (image->inherits_until_ns < gone.from_ns)
		return;
	gone.site = block_store_site(&ledger->store, BLOCK_DISOWNED, &(uint64_t){ 0 }, 1);
	gone.until_ns = BLOCK_NEVER_FREED;
	if (gone.site != NO_SITE && ledger->disowned.count < MAX_DISOWNED)
		ARRAY_PUSH(&ledger->disowned, gone);
	else
		image->inherits_until_ns = gone.from_ns;
}

uint32_t ledger_begin_image(struct ledger *ledger, struct block_image image)
{
	ARRAY_PUSH(&ledger->store.table.images, image);
	ARRAY_PUSH(&ledger->images, (struct image_use){ 0 });
	return ledger->images.count - 1;
}

void ledger_end_image(struct ledger *ledger, uint32_t image, uint64_t time_ns)
{
	if (ledger->images.items[image].end_ns)
		return;
	ledger->images.items[image].end_ns = time_ns;
	ledger->orphaned += ledger->images.items[image].live;
	cut_mappings(ledger, &(struct heap_block){
				     .image = image, .size = UINT64_MAX, .from_ns = time_ns });
}

bool ledger_allocate(struct ledger *ledger, struct heap_block block)
{
	block.until_ns = BLOCK_NEVER_FREED;
	if (block.site != NO_SITE &&
	    ledger->store.table.sites.items[block.site].kind == BLOCK_MMAP) {
		add_mapping(ledger, &block);
		return true;
	}
	struct ledger_entry *entry = find_entry(ledger, block.image, block.start);
	bool in_order = !entry || !is_live(&entry->block);

	add_heap_block(ledger, entry, &block);
	ledger->recent[ledger->allocations++ % LEDGER_RECENT] = block;
	if (ledger->by_address.count + ledger->orphaned > ledger->live * 3 / 2 + SPARE_ENTRIES ||
	    ledger->orphaned > LEDGER_MANY_LIVE / 4)
		compact(ledger);
	return in_order;
}

bool ledger_free(struct ledger *ledger, uint32_t image, uint64_t start, uint64_t time_ns)
{
	struct ledger_entry *entry = find_entry(ledger, image, start);
	bool in_order = entry && is_live(&entry->block);

	if (entry)
		end_entry(ledger, entry, time_ns);
	else
		disown(ledger, (struct heap_block){ start, 1, .from_ns = time_ns, .image = image });
	return in_order;
}

void ledger_unmap(struct ledger *ledger, uint32_t image, uint64_t start, uint64_t size,
		  uint64_t time_ns)
{
	struct heap_block hole = { start, size, .from_ns = time_ns, .image = image };

	if (!cut_mappings(ledger, &hole))
		disown(ledger, hole);
}

static uint32_t hash_of(uint32_t image, uint64_t start)
{
	return hash_words(&(struct entry_key){ start, image }, sizeof(struct entry_key));
}

void ledger_prefetch(const struct ledger *ledger, uint32_t image, const uint64_t *starts,
		     size_t count)
{
	const struct hash_table *table = &ledger->by_address;
	uint32_t hashes[LEDGER_MAX_PREFETCH];
	size_t used = 0;

	if (table->count < CACHED_ENTRIES)
		return;
	for (size_t i = 0; i < MIN(count, COUNT_OF(hashes)); i++) {
		if (!ledger->region_used[region_of(starts[i])])
			continue;
		hashes[used] = hash_of(image, starts[i]);
		hash_table_prefetch_slot(table, hashes[used++]);
	}
	for (size_t i = 0; i < used; i++)
		hash_table_prefetch_entry(table, hashes[i], sizeof(struct ledger_entry));
}

static void add_live_blocks(const struct ledger *ledger, struct block_table *table)
{
	HASH_FOR_EACH(entry, &ledger->by_address, struct ledger_entry)
		ARRAY_PUSH(&table->blocks, entry->block);
	ARRAY_FOR_EACH(block, &ledger->mappings)
		ARRAY_PUSH(&table->blocks, *block);
	ARRAY_FOR_EACH(block, &ledger->disowned)
		ARRAY_PUSH(&table->blocks, *block);
}

void ledger_end_part(struct ledger *ledger, struct block_table *table, uint64_t next_from_ns)
{
	struct block_table *ended = &ledger->store.table;
	size_t kept = 0;

	compact(ledger);
	table->left_out = ended->left_out;
	ARRAY_FOR_EACH(site, &ended->sites)
		ARRAY_PUSH(&table->sites, *site);
	ARRAY_FOR_EACH(address, &ended->returns)
		ARRAY_PUSH(&table->returns, *address);
	ARRAY_FOR_EACH(image, &ended->images)
		ARRAY_PUSH(&table->images, *image);
	ARRAY_FOR_EACH(block, &ended->blocks) {
		ARRAY_PUSH(&table->blocks, *block);
		if (block->until_ns >= next_from_ns)
			ended->blocks.items[kept++] = *block;
	}
	ended->blocks.count = kept;
	add_live_blocks(ledger, table);
	block_table_sort(table);
}

void ledger_close(struct ledger *ledger, struct block_table *table)
{
	compact(ledger);
	*table = ledger->store.table;
	ledger->store.table = (struct block_table){ 0 };
	add_live_blocks(ledger, table);
	hash_table_fini(&ledger->by_address);
	block_table_sort(table);
}

void ledger_fini(struct ledger *ledger)
{
	block_store_fini(&ledger->store);
	hash_table_fini(&ledger->by_address);
	ARRAY_FREE(&ledger->mappings);
	ARRAY_FREE(&ledger->disowned);
	ARRAY_FREE(&ledger->images);
}
