// SPDX-License-Identifier: GPL-2.0-only
#include "util/heap/heap_section.h"

static void put(struct buffer *out, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		buffer_add_u8(out, number | 0x80);
	buffer_add_u8(out, number);
}

static uint64_t get(struct cursor *in)
{
	uint64_t number = 0;

	for (unsigned shift = 0; shift < 64; shift += 7) {
		uint8_t byte = cursor_u8(in);

		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return number;
	}
	in->overran = true;
	return 0;
}

/* A number at or above @limit counts as damage. */
static uint64_t get_below(struct cursor *in, uint64_t limit)
{
	uint64_t number = get(in);

	in->overran |= number >= limit;
	return in->overran ? 0 : number;
}

static void put_images(struct buffer *out, const struct block_table *table)
{
	put(out, table->images.count);
	ARRAY_FOR_EACH(image, &table->images) {
		put(out, (uint32_t)image->pid);
		put(out, image->from_ns);
		put(out, image->inherits_until_ns);
	}
}

static void get_images(struct cursor *in, struct block_table *table)
{
	for (uint64_t left = get(in); left && !in->overran; left--) {
		struct block_image image = { .pid = get_below(in, INT32_MAX) };

		image.from_ns = get(in);
		image.inherits_until_ns = get(in);
		ARRAY_PUSH(&table->images, image);
	}
}

static void put_sites(struct buffer *out, const struct block_table *table)
{
	put(out, table->sites.count);
	ARRAY_FOR_EACH(site, &table->sites) {
		put(out, site->kind);
		put(out, site->depth);
		for (uint32_t i = 0; i < site->depth; i++)
			put(out, table->returns.items[site->first + i]);
	}
}

static void get_sites(struct cursor *in, struct block_table *table)
{
	for (uint64_t left = get(in); left && !in->overran; left--) {
		struct block_site site = { .kind = get_below(in, BLOCK_KIND_COUNT),
					   .first = table->returns.count };

		site.depth = get_below(in, UINT8_MAX);
		in->overran |= !site.depth;
		for (uint32_t i = 0; i < site.depth; i++)
			ARRAY_PUSH(&table->returns, get(in));
		ARRAY_PUSH(&table->sites, site);
	}
}

static void put_blocks(struct buffer *out, const struct block_table *table)
{
	uint64_t start = 0;

	put(out, table->blocks.count);
	ARRAY_FOR_EACH(block, &table->blocks) {
		put(out, block->image);
		put(out, block->start - start);
		put(out, block->size);
		put(out, block->site);
		put(out, block->from_ns);
		put(out, block->until_ns == BLOCK_NEVER_FREED ?
				 0 :
				 block->until_ns - block->from_ns + 1);
		start = block->start;
	}
}

static void get_blocks(struct cursor *in, struct block_table *table)
{
	struct heap_block block = { 0 };

	for (uint64_t left = get(in); left && !in->overran; left--) {
		block.image = get_below(in, table->images.count);
		block.start += get(in);
		block.size = get_below(in, INT64_MAX);
		block.site = get_below(in, table->sites.count);
		block.from_ns = get(in);
		uint64_t lifetime = get(in);

		block.until_ns = lifetime ? block.from_ns + lifetime - 1 : BLOCK_NEVER_FREED;
		ARRAY_PUSH(&table->blocks, block);
	}
}

void heap_section_encode(struct buffer *out, const struct block_table *table)
{
	put(out, table->left_out);
	put(out, table->cut_off_ns);
	put_images(out, table);
	put_sites(out, table);
	put_blocks(out, table);
}

bool heap_section_decode(struct block_table *table, struct cursor in)
{
	table->left_out = get(&in);
	table->cut_off_ns = get(&in);
	get_images(&in, table);
	get_sites(&in, table);
	get_blocks(&in, table);
	if (in.overran)
		block_table_fini(table);
	block_table_sort(table);
	return !in.overran;
}
