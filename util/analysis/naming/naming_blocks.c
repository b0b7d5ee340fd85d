// SPDX-License-Identifier: GPL-2.0-only
/* Heap, mmap and slab blocks, and the types that their allocation sites give them. */
#include "util/analysis/naming/naming_objects.h"

#include "util/heap/allocation_site.h"

enum {
	BLOCK_ALIGNMENT = 8
};

static const char *const allocator_names[BLOCK_KIND_COUNT] = {
	[BLOCK_MALLOC] = "malloc", [BLOCK_NEW] = "new",	     [BLOCK_NEW_ARRAY] = "new[]",
	[BLOCK_MMAP] = "mmap",	   [BLOCK_SLAB] = "kmalloc",
};

static const enum block_shape shapes[BLOCK_KIND_COUNT] = {
	[BLOCK_NEW] = SHAPE_SINGLE,
	[BLOCK_NEW_ARRAY] = SHAPE_COUNTED,
};

struct known_site {
	struct site_key {
		uint64_t returns, owner;
	} key;
	struct allocation_site site;
	struct code_address *returns;
};

static const struct known_site *site_of(struct object_sources *sources,
					const struct allocation *block)
{
	struct site_key key = { (uintptr_t)block->returns, block->owner };
	struct known_site *known = HASH_INSERT(&sources->allocation_sites, struct known_site, &key);

	if (known->returns)
		return known;
	known->site =
		allocation_site_find(block, sources->timeline, sources->symbols, &sources->arena);
	known->returns = ARENA_NEW(&sources->arena, struct code_address, block->depth);
	for (size_t i = 0; i < block->depth; i++)
		known->returns[i] =
			(struct code_address){ timeline_mapping(sources->timeline, block->owner,
								block->returns[i], block->from_ns),
					       block->returns[i] };
	return known;
}

static bool find_block(const struct line_objects *line, const struct located_access *access,
		       uint32_t offset, struct allocation *block)
{
	const struct access_site *site = access->site;
	uint64_t addr = access_line_address(access) + offset;

	return ownership_find(line->sources->ownership,
			      is_kernel_address(addr) ? OWNER_KERNEL : site->owner, addr,
			      site->first_ns, site->last_ns, block);
}

/* What the allocator promises. A request for more, as by aligned_alloc(), is not recorded. */
static uint32_t allocator_alignment(const struct allocation *block)
{
	if (block->kind == BLOCK_MMAP)
		return 4096;
	return block->kind == BLOCK_SLAB || block->start % 16 ? BLOCK_ALIGNMENT : 16;
}

/* Raises @object's alignment to that of its type, if the address shows that this was honoured. */
static void trust_type_alignment(struct line_objects *line, struct line_object *object,
				 const struct data_type *type)
{
	if ((access_line_address(line->accesses) + object->offset) % type->alignment == 0)
		object->alignment = MAX(object->alignment, type->alignment);
}

static struct line_object object_of(struct object_sources *sources, const struct allocation *block,
				    const struct located_access *access)
{
	const struct allocation_site *site = &site_of(sources, block)->site;
	const struct mapping *data = access->site->data;

	return (struct line_object){
		.kind = block->kind == BLOCK_SLAB ? OBJECT_SLAB :
			data && data->shared	  ? OBJECT_SHARED :
						    OBJECT_HEAP,
		.found_by = block->kind == BLOCK_SLAB ? "the kmem tracepoints" : "the heap tracker",
		.module = site->frame_count ?
				  symbols_module(sources->symbols, site->frames[site->user].code) :
				  NULL,
		.language = data_language(sources->reader, access_code(access)),
		.offset = (int64_t)(block->start - access_line_address(access)),
		.size = block->size,
		.allocator = allocator_names[block->kind],
		.alloc_site = site->srcline,
		.alloc_function = site->function,
		.alloc_callers = site->callers,
		.alloc_caller_count = site->caller_count,
		.alignment = allocator_alignment(block),
	};
}

/* Blocks that follow each other at one address are one object if they are alike. */
static size_t position_of(const struct line_objects *line, const struct line_object *object)
{
	ARRAY_FOR_EACH(known, &line->objects)
		if (known->offset == object->offset && known->size == object->size &&
		    known->alloc_site == object->alloc_site && known->allocator)
			return known - line->objects.items;
	return NO_POSITION;
}

void line_objects_add_typed_block(struct line_objects *line, size_t object, struct block_type typed,
				  const char *found_by)
{
	struct line_object *block = &line->objects.items[object];
	const struct data_type *element = typed.type, *type = element;
	uint64_t size = block->size - typed.offset;

	if (size > element->size && !type_is_open_ended(element))
		type = type_array(element, size / element->size, line->arena);
	block->type = type_innermost(element)->name;
	block->declaration = type->name;
	block->language = element->language;
	block->found_by = found_by;
	block->element_size = type_element_size(type);
	trust_type_alignment(line, block, element);
	ARRAY_PUSH(&line->parts,
		   (struct object_part){ object, block->offset + typed.offset, size, NULL, type });
}

static size_t add_block(struct line_objects *line, const struct allocation *block,
			const struct located_access *access)
{
	struct line_object object = object_of(line->sources, block, access);
	size_t position = position_of(line, &object);

	if (position != NO_POSITION)
		return position;
	struct block_request request = { site_of(line->sources, block)->returns, block->depth,
					 block->size, shapes[block->kind] };
	struct block_type typed = data_block_type(line->sources->reader, &request);

	position = line->objects.count;
	ARRAY_PUSH(&line->objects, object);
	if (typed.type)
		line_objects_add_typed_block(line, position, typed,
					     "the type that its allocation site gives it");
	return position;
}

static bool is_taken(const struct line_objects *line, uint32_t offset)
{
	ARRAY_FOR_EACH(object, &line->objects)
		if (covers_offset(object->offset, object->size, offset))
			return true;
	return false;
}

static void add_neighbours(struct line_objects *line, const struct located_access *access)
{
	struct allocation block;

	for (uint32_t offset = 0; offset < line->line_size; offset += BLOCK_ALIGNMENT)
		if (!is_taken(line, offset) && find_block(line, access, offset, &block))
			add_block(line, &block, access);
}

void line_objects_add_blocks(struct line_objects *line)
{
	const struct located_access *in_block = NULL;
	struct allocation block;

	FOR_EACH_ACCESS(access, line) {
		if (access->object == NO_POSITION &&
		    find_block(line, access, access->offset, &block)) {
			access->object = add_block(line, &block, access);
			in_block = access;
		}
	}
	if (in_block && line->with_neighbours)
		add_neighbours(line, in_block);
}
