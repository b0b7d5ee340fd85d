// SPDX-License-Identifier: GPL-2.0-only
#include "util/heap/block_table.h"

#include <inttypes.h>

#include "util/base/scoped.h"
#include "util/base/sort.h"
#include "util/machine/timeline.h"

static int compare_blocks(const void *left, const void *right)
{
	const struct heap_block *a = left, *b = right;

	if (a->image != b->image)
		return COMPARE(a->image, b->image);
	return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->from_ns, b->from_ns);
}

static bool is_sorted(const struct block_table *table)
{
	for (size_t i = 1; i < table->blocks.count; i++)
		if (compare_blocks(&table->blocks.items[i - 1], &table->blocks.items[i]) > 0)
			return false;
	return true;
}

struct block_position {
	uint64_t key;
	size_t index;
};

/* A stable sort for each key, the least significant first. qsort() takes several times as long. */
static void sort_blocks(struct block_table *table)
{
	const size_t count = table->blocks.count;
	SCOPED_FREE struct heap_block *blocks = table->blocks.items;
	SCOPED_FREE struct block_position *order = xcalloc(count, sizeof(*order));

	for (size_t i = 0; i < count; i++)
		order[i] = (struct block_position){ blocks[i].from_ns, i };
	sort_by_key(order, count, sizeof(*order));
	for (size_t i = 0; i < count; i++)
		order[i].key = blocks[order[i].index].start;
	sort_by_key(order, count, sizeof(*order));
	for (size_t i = 0; i < count; i++)
		order[i].key = blocks[order[i].index].image;
	sort_by_key(order, count, sizeof(*order));
	table->blocks.items = xcalloc(count, sizeof(*blocks));
	table->blocks.capacity = count;
	for (size_t i = 0; i < count; i++)
		table->blocks.items[i] = blocks[order[i].index];
}

void block_table_sort(struct block_table *table)
{
	if (!is_sorted(table))
		sort_blocks(table);
	table->reach = xreallocarray(table->reach, table->blocks.count + 1, sizeof(*table->reach));
	for (size_t i = 0; i < table->blocks.count; i++) {
		const struct heap_block *block = &table->blocks.items[i];
		uint64_t earlier = i && block[-1].image == block->image ? table->reach[i - 1] : 0;

		table->reach[i] = MAX(earlier, block->start + block->size);
	}
}

/* Walks down over the blocks that ever held an address. */
struct address_walk {
	const struct block_table *table;
	uint32_t image;
	uint64_t addr;
	size_t position;
};

static struct address_walk address_walk_of(const struct block_table *table, uint32_t image,
					   uint64_t addr)
{
	struct heap_block beyond = { .image = image, .start = addr, .from_ns = UINT64_MAX };
	size_t low = 0, high = table->blocks.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare_blocks(&table->blocks.items[middle], &beyond) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return (struct address_walk){ table, image, addr, low };
}

static const struct heap_block *address_walk_next(struct address_walk *walk, bool disowned)
{
	while (walk->position) {
		const struct heap_block *block = &walk->table->blocks.items[--walk->position];

		if (block->image != walk->image || walk->table->reach[walk->position] <= walk->addr)
			break;
		if (walk->addr - block->start < block->size &&
		    (walk->table->sites.items[block->site].kind == BLOCK_DISOWNED) == disowned)
			return block;
	}
	return NULL;
}

const struct heap_block *block_table_find(const struct block_table *table, uint32_t image,
					  uint64_t addr, uint64_t time_ns)
{
	struct address_walk walk = address_walk_of(table, image, addr);
	const struct heap_block *block, *latest = NULL;

	if (time_ns == TIME_UNKNOWN) {
		block = table->left_out || table->cut_off_ns ? NULL :
							       address_walk_next(&walk, false);
		return block && !address_walk_next(&walk, false) ? block : NULL;
	}
	if (table->cut_off_ns && time_ns >= table->cut_off_ns)
		return NULL;
	while ((block = address_walk_next(&walk, false)))
		if (block->from_ns <= time_ns && time_ns < block->until_ns &&
		    (!latest || block->from_ns > latest->from_ns))
			latest = block;
	return latest;
}

bool block_table_disowned(const struct block_table *table, uint32_t image, uint64_t addr,
			  uint64_t time_ns)
{
	struct address_walk walk = address_walk_of(table, image, addr);
	const struct heap_block *block;

	while ((block = address_walk_next(&walk, true)))
		if (block->from_ns <= time_ns)
			return true;
	return time_ns > table->images.items[image].inherits_until_ns;
}

void block_table_explain_gaps(const struct block_table *table, const char *what,
			      struct notes *notes)
{
	if (table->left_out)
		notes_remark(notes,
			     "To bound memory, %" PRIu64 " %s from the busiest allocation "
			     "sites were left out. An object among them has no site.",
			     table->left_out, what);
	if (table->cut_off_ns)
		notes_warn(notes,
			   "The tracking of %s ended early, because the recorder stopped "
			   "reading for some seconds. Later objects have no site.",
			   what);
}

void block_table_fini(struct block_table *table)
{
	ARRAY_FREE(&table->blocks);
	ARRAY_FREE(&table->sites);
	ARRAY_FREE(&table->returns);
	ARRAY_FREE(&table->images);
	free(table->reach);
	*table = (struct block_table){ 0 };
}
