// SPDX-License-Identifier: GPL-2.0-only
/*
 * Three kinds of evidence say which object an access lies in, and each places what those before it
 * left:
 *
 * 1. An address identifies a global, static or thread-local variable.
 * 2. The heap tracker gives a block, and the code after its allocation may give it a type.
 * 3. The instruction's own pointer has a type. If it accesses `s->misses` at offset 24 of the line,
 *    and that member is at 8, a `struct stats` starts at 16. An access at 16 through an untyped
 *    pointer, at the same time, is then `hits`.
 */
#include "util/analysis/naming/line_objects.h"

#include "util/heap/allocation_site.h"
#include "util/symbol/types/type_walk.h"

enum {
	/* Every allocator gives this much. Some give no more, whatever a type asks for. */
	BLOCK_ALIGNMENT = 8
};

static struct line_object object_of_variable(const struct variable *variable, bool is_tls)
{
	const struct data_type *type = variable->type;

	return (struct line_object){
		.kind = is_tls ? OBJECT_TLS : OBJECT_GLOBAL,
		.name = variable->name,
		.type = type ? type_innermost(type)->name : NULL,
		.declaration = variable->declaration,
		.declared_at = variable->declared_at,
		.found_by = is_tls ? "its offset from the thread pointer" :
			    type   ? "its address, in the debug information" :
				     "its address, in the symbol table",
		.module = variable->module,
		.language = type ? type->language : LANGUAGE_C,
		.size = variable->size,
		.declared = variable->declared,
		.alignment = variable->alignment,
		.element_size = type_element_size(type),
		.is_library = variable->is_library,
	};
}

static void add_variable(struct line_objects *line, const struct variable *variable, bool is_tls,
			 int64_t offset)
{
	struct line_object object = object_of_variable(variable, is_tls);

	ARRAY_FOR_EACH(known, &line->objects)
		if (known->name == variable->name && known->offset == offset)
			return;
	object.offset = offset;
	FOR_EACH_ACCESS(access, line) {
		if (access->object == NO_POSITION &&
		    covers_offset(offset, variable->size, access->offset)) {
			access->object = line->objects.count;
			access->part = line->parts.count;
		}
	}
	ARRAY_PUSH(&line->parts, (struct object_part){ line->objects.count, offset, variable->size,
						       variable->name, variable->type });
	ARRAY_PUSH(&line->objects, object);
}

/*
 * On AArch64 each atomic operation is a call that first reads this flag, to choose its
 * instructions. That read belongs to the operation, and the flag is no data that the user could
 * know or move.
 */
static bool is_part_of_atomics(const struct variable *variable)
{
	return !strcmp(variable->name, "__aarch64_have_lse_atomics");
}

static void add_variables_around(struct line_objects *line, const struct located_access *access)
{
	const struct access_site *site = access->site;
	struct data_reader *reader = line->sources->reader;
	uint64_t line_address = access_line_address(access);
	uint64_t from = line->with_neighbours ? line_address : site->addr;
	uint64_t to = line->with_neighbours ? line_address + line->line_size : site->addr + 1;
	const struct variable *variable;
	struct variable_area area;

	if (!data_area(reader, access_code(access), site->data, site->addr, &area))
		return;
	while (from < to && (variable = data_variable(reader, &area, from, to))) {
		uint64_t start = variable->address + area.bias;

		if (!is_part_of_atomics(variable))
			add_variable(line, variable, area.is_tls, (int64_t)(start - line_address));
		from = MAX(from + 1, start + variable->size);
	}
}

static void add_variables(struct line_objects *line)
{
	FOR_EACH_ACCESS(access, line)
		if (access->object == NO_POSITION)
			add_variables_around(line, access);
}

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

static struct declaration_site allocating_call(struct data_reader *reader,
					       const struct allocation_site *site)
{
	if (!site->frame_count)
		return (struct declaration_site){ 0 };
	const struct allocation_frame *frame = &site->frames[site->user];
	struct declaration_site call = data_code_site(
		reader, (struct code_address){ frame->code, frame->return_address - 1 });

	call.path = frame->source.path;
	call.line = frame->source.line;
	return call;
}

static struct line_object object_of_block(struct object_sources *sources,
					  const struct allocation *block,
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
		.declared = allocating_call(sources->reader, site),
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

static const char *any_element(const char *name, const struct data_type *sequence,
			       struct arena *arena)
{
	SCOPED(buffer) text = { 0 };

	buffer_add_text(&text, name);
	type_append_any_index(sequence->rank, &text);
	return arena_strdup(arena, buffer_text(&text));
}

/* Adds a part for the whole of a block: one object, or an array of them. */
static void add_typed_block(struct line_objects *line, size_t object, struct block_type typed,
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
	/* A Fortran array owns its block, whereas a vector or pointer of C++ may only borrow one.
	 */
	bool is_fortran_array = typed.alias && typed.sequence && typed.sequence->rank;

	ARRAY_PUSH(&line->parts,
		   (struct object_part){
			   object, block->offset + typed.offset, size, NULL, type,
			   .alias = is_fortran_array ?
					    any_element(typed.alias, typed.sequence, line->arena) :
					    NULL });
}

static size_t add_block(struct line_objects *line, const struct allocation *block,
			const struct located_access *access)
{
	struct line_object object = object_of_block(line->sources, block, access);
	size_t position = position_of(line, &object);

	if (position != NO_POSITION)
		return position;
	struct block_request request = { site_of(line->sources, block)->returns, block->depth,
					 block->size, shapes[block->kind] };
	struct block_type typed = data_block_type(line->sources->reader, &request);

	position = line->objects.count;
	ARRAY_PUSH(&line->objects, object);
	if (typed.type)
		add_typed_block(line, position, typed,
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

static void add_blocks(struct line_objects *line)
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

struct agreement {
	const struct pointer_target *target;
	uint64_t offset; /* of the access in the part */
	bool found;
};

static bool seek_target(void *context, const struct type_leaf *leaf)
{
	struct agreement *search = context;
	const struct pointer_target *target = search->target;

	for (const struct type_step *step = leaf->steps; step < leaf->steps + leaf->step_count;
	     step++)
		search->found |= type_same(step->parent, target->object.type) &&
				 (target->index_step ||
				  step->parent_offset + target->offset == search->offset);
	return !search->found;
}

/* Whether @part has, where @access lies, the type that the access's own pointer points to. */
static bool part_agrees(const struct object_part *part, const struct located_access *access)
{
	struct agreement search = { &access->target, access->offset - part->offset };
	struct type_walk walk = { search.offset, search.offset + 1, true, seek_target, &search };

	if (!covers_offset(part->offset, part->size, access->offset) || !part->type)
		return false;
	if (!access->has_target)
		return true;
	const struct pointed_object *pointed = &access->target.object;

	/* Variables of different calls share stack addresses, so the name must match too. */
	if (pointed->is_local && pointed->name)
		return part->name && !strcmp(part->name, pointed->name) &&
		       search.offset == access->target.offset;
	const struct data_type *ours = type_innermost(part->type),
			       *its = type_innermost(pointed->type);

	if (its->is_whole)
		return ours->member_count || ours->size == its->size;
	type_walk(&walk, part->type, part->size);
	return search.found;
}

static const char *found_by(const struct line_objects *line, const struct pointed_object *object)
{
	static const char *const phrases[] = {
		[ORIGIN_VARIABLE] = "the type of the pointer %s",
		[ORIGIN_MEMBER] = "the type of a pointer in %s",
		[ORIGIN_RESULT] = "the type of the pointer that %s returns",
	};

	if (object->origin == ORIGIN_CAPTURE)
		return "the pointer to it that a lambda or parallel region was given";
	if (object->is_local)
		return "its place in the stack frame";
	if (!object->name)
		return "the type of the instruction's pointer";
	return arena_printf(line->arena, phrases[object->origin], object->name);
}

static enum object_kind kind_of(const struct located_access *access)
{
	const struct mapping *data = access->site->data;

	if (access->has_target &&
	    (access->target.object.is_local || access->target.object.origin == ORIGIN_CAPTURE))
		return OBJECT_STACK;
	if (!data)
		return OBJECT_UNKNOWN;
	if (data->shared)
		return OBJECT_SHARED;
	if (!strncmp(data->backing->path, "[stack", strlen("[stack")))
		return OBJECT_STACK;
	return strcmp(data->backing->path, "[heap]") ? OBJECT_UNKNOWN : OBJECT_HEAP;
}

/* A flexible array reaches at least as far as it was seen to be used. */
static uint64_t used_size(const struct line_objects *line, const struct data_type *type,
			  int64_t start)
{
	uint64_t size = type->size;

	FOR_EACH_ACCESS(other, line)
		if (other->has_target && !other->target.index_step &&
		    type_same(other->target.object.type, type) &&
		    (int64_t)(other->offset - other->target.offset) == start)
			size = MAX(size, other->target.offset + other->size);
	return size;
}

/* The name of a struct's type says what it is, but "long" does not. */
static const char *alias_of(const struct line_objects *line, const struct pointer_target *target)
{
	const struct pointed_object *object = &target->object;

	if (!object->alias || object->is_local || !type_innermost(object->type)->is_whole)
		return NULL;
	if (object->sequence)
		return any_element(object->alias, object->sequence, line->arena);
	if (!object->alias_is_pointer)
		return object->alias;
	return arena_printf(line->arena, target->in_array ? "%s[]" : "*%s", object->alias);
}

static struct object_part part_of(const struct line_objects *line,
				  const struct located_access *access)
{
	const struct data_type *type = access->target.object.type;
	int64_t offset = (int64_t)(access->offset - access->target.offset);
	uint64_t size = type_is_open_ended(type) ? used_size(line, type, offset) : type->size;

	/* The pointer may be to a derived class, in which the virtual bases lie elsewhere. */
	if (type->as_base && !access->target.object.is_local) {
		type = type->as_base;
		size = type_data_end(type);
	}
	return (struct object_part){
		.object = access->object == NO_POSITION ? line->objects.count : access->object,
		.offset = offset,
		.size = size,
		.name = access->target.object.is_local ? access->target.object.name : NULL,
		.type = type,
		.first_ns = access->site->first_ns,
		.last_ns = access->site->last_ns,
		.alias = alias_of(line, &access->target),
	};
}

static void add_object(struct line_objects *line, struct located_access *access,
		       const struct object_part *part)
{
	bool is_element = access->target.in_array || access->target.object.sequence;

	ARRAY_PUSH(
		&line->objects,
		(struct line_object){
			.kind = kind_of(access),
			.name = part->name,
			.type = type_innermost(part->type)->name,
			.declaration =
				part->name ? type_declaration(part->type, part->name, line->arena) :
					     part->type->name,
			.found_by = found_by(line, &access->target.object),
			.language = part->type->language,
			.offset = part->offset,
			.size = part->size,
			.alignment = part->type->alignment,
			.element_size = is_element ? part->size : type_element_size(part->type),
			.declared = access->target.declared,
			.declared_at = declaration_site_text(access->target.declared, line->arena),
		});
}

static bool fills_block(const struct line_object *block, const struct object_part *part,
			const struct pointer_target *target)
{
	uint64_t size = part->type->size;

	if (type_is_open_ended(part->type))
		return target->index_step || part->offset == block->offset;
	if (target->index_step)
		return block->size == size;
	return (block->size == size || (target->in_array && block->size % size == 0)) &&
	       (uint64_t)(part->offset - block->offset) % size == 0;
}

static void add_part_of_block(struct line_objects *line, const struct located_access *access,
			      const struct object_part *part)
{
	struct line_object *block = &line->objects.items[access->object];
	const struct pointed_object *pointed = &access->target.object;
	const char *how = found_by(line, pointed);

	if (fills_block(block, part, &access->target)) {
		add_typed_block(
			line, access->object,
			(struct block_type){ pointed->type, 0, pointed->alias, pointed->sequence },
			how);
	} else if (!access->target.index_step && part->offset >= block->offset &&
		   part->offset - block->offset + part->size <= block->size) {
		block->found_by = block->type ? block->found_by : how;
		block->type = block->type ? block->type : part->type->name;
		ARRAY_PUSH(&line->parts, *part);
	}
}

/* With an unknown index an array's start is unknown, but the element's is not. */
static void narrow_to_element(struct pointer_target *target)
{
	struct pointed_object *object = &target->object;
	const struct data_type *element = type_innermost(object->type);
	const char *name = object->is_local ? object->name : object->alias;

	if (target->index_step != 1 || object->type->kind != TYPE_ARRAY || !name ||
	    !element->is_whole || !element->size || target->stride % (int64_t)element->size ||
	    (!object->type->rank && element != object->type->element))
		return;
	object->sequence = object->type;
	object->type = element;
	object->alias = name;
	object->is_local = false;
	target->offset %= element->size;
	target->index_step = 0;
}

static void add_part(struct line_objects *line, struct located_access *access)
{
	struct object_part part = part_of(line, access);
	uint64_t start = access_line_address(access) + part.offset;

	if (!access->target.index_step && start % MIN(part.type->alignment, BLOCK_ALIGNMENT))
		return;
	if (access->object != NO_POSITION) {
		add_part_of_block(line, access, &part);
	} else if (!access->target.index_step) {
		add_object(line, access, &part);
		ARRAY_PUSH(&line->parts, part);
	}
}

/* Memory is reused, so an access that does not itself know the type must be of the same time. */
static bool may_join(const struct line_objects *line, const struct object_part *part,
		     const struct located_access *access)
{
	const struct pointed_object *pointed = &access->target.object;
	bool knows_type = access->has_target &&
			  (pointed->is_local || !type_innermost(pointed->type)->is_whole);

	if (access->object != NO_POSITION)
		return access->object == part->object;
	return !line->objects.items[part->object].allocator &&
	       ((knows_type && (pointed->is_local || !part->name)) ||
		(access->site->first_ns <= part->last_ns &&
		 part->first_ns <= access->site->last_ns));
}

static void join_part(const struct line_objects *line, struct located_access *access)
{
	ARRAY_FOR_EACH(part, &line->parts) {
		if (access->part != NO_POSITION || !may_join(line, part, access) ||
		    !part_agrees(part, access))
			continue;
		access->object = part->object;
		access->part = part - line->parts.items;
		if (access->has_target) {
			part->first_ns = MIN(part->first_ns, access->site->first_ns);
			part->last_ns = MAX(part->last_ns, access->site->last_ns);
		}
	}
}

/* What the instructions do with a block outweighs what its allocation site suggests. */
static void drop_contradicted_types(struct line_objects *line, const struct located_access *access)
{
	ARRAY_FOR_EACH(part, &line->parts) {
		struct line_object *block = &line->objects.items[part->object];

		if (part->object == access->object && part->type && !part_agrees(part, access)) {
			*part = (struct object_part){ part->object };
			block->type = block->declaration = NULL;
			block->element_size = 0;
			block->found_by = "its recorded allocation";
		}
	}
}

static int compare_largest_first(const void *left, const void *right)
{
	const struct located_access *a = *(struct located_access *const *)left;
	const struct located_access *b = *(struct located_access *const *)right;
	uint64_t a_size = a->target.object.type->size, b_size = b->target.object.type->size;

	if (a->target.object.is_local != b->target.object.is_local)
		return a->target.object.is_local ? -1 : 1;
	return a_size != b_size ? COMPARE(b_size, a_size) : COMPARE(a, b);
}

static void add_pointed(struct line_objects *line)
{
	SCOPED_ARRAY ARRAY(struct located_access *) typed = { 0 };

	FOR_EACH_ACCESS(access, line) {
		struct code_address caller = { access->site->caller_code,
					       access->site->caller_return };

		access->has_target = access->part == NO_POSITION &&
				     data_pointer_target(line->sources->reader, access_code(access),
							 caller, &access->target);
		if (access->has_target) {
			drop_contradicted_types(line, access);
			if (access->object == NO_POSITION)
				narrow_to_element(&access->target);
			ARRAY_PUSH(&typed, access);
		}
	}
	/* One thread may know a whole struct where another has a pointer to a member. */
	ARRAY_SORT(&typed, compare_largest_first);
	ARRAY_FOR_EACH(access, &typed) {
		join_part(line, *access);
		if ((*access)->part == NO_POSITION)
			add_part(line, *access);
	}
	FOR_EACH_ACCESS(access, line)
		join_part(line, access);
}

/*
 * A reference that leads to two places in one line identifies neither. It may even be another
 * closure's: compilers merge functions whose code is the same, and keep the names of one.
 */
static void drop_ambiguous_aliases(struct line_objects *line)
{
	ARRAY_FOR_EACH(part, &line->parts) {
		const char *alias =
			line->objects.items[part->object].element_size ? NULL : part->alias;

		ARRAY_FOR_EACH(other, &line->parts)
			if (alias && other->alias && other->offset != part->offset &&
			    !strcmp(other->alias, alias))
				part->alias = other->alias = NULL;
	}
}

void line_objects_find(struct line_objects *line)
{
	FOR_EACH_ACCESS(access, line)
		access->object = access->part = NO_POSITION;
	add_variables(line);
	add_blocks(line);
	add_pointed(line);
	drop_ambiguous_aliases(line);
	FOR_EACH_ACCESS(access, line)
		if (access->part == NO_POSITION || !line->parts.items[access->part].type)
			data_explain_untyped(line->sources->reader, access_code(access));
}

void line_objects_fini(struct line_objects *line)
{
	ARRAY_FREE(&line->objects);
	ARRAY_FREE(&line->parts);
}
