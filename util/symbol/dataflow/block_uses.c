// SPDX-License-Identifier: GPL-2.0-only
/*
 * An allocator returns untyped memory, but the caller soon puts it somewhere that has a type. So
 * the code after the call is run symbolically, along every path, keeping the set of registers and
 * stack slots that hold the block's address:
 *
 *	call calloc		{ rax }
 *	mov  rbx, rax		{ rax, rbx }	DWARF: rbx is `struct stats *s`
 *	mov  [current], rbx			`current` is a `struct stats *` too
 *
 * Each variable, member, constructor or return that receives a copy proposes a type. The choice
 * among them waits until the block's size is known, since one call allocates many sizes.
 */
#include "util/symbol/dataflow/block_uses.h"

#include "util/base/scoped.h"
#include "util/symbol/dataflow/trace.h"
#include "util/symbol/demangle.h"
#include "util/symbol/types/type_walk.h"

enum {
	MAX_STEPS = 300,
	MAX_COPIES = 12,
	/* new[] may put a count before the elements, in as many bytes as they are aligned to. */
	MAX_HEADER = 128,
};

struct copy {
	struct storage storage;
	uint64_t offset; /* in the block, of the address that it holds */
};

/* Where the block's address is, just before the instruction at @position. */
struct copies {
	size_t position;
	struct copy list[MAX_COPIES];
	size_t count;
};

static const struct copy *find_copy(const struct copies *copies, struct storage storage)
{
	for (size_t i = 0; i < copies->count; i++)
		if (storage_equal(copies->list[i].storage, storage))
			return &copies->list[i];
	return NULL;
}

/* The copy that the next instruction makes. False if it makes none. */
static bool next_copy(const struct function *function, const struct copies *copies,
		      struct copy *made)
{
	const struct instruction *instruction = &function->instructions.items[copies->position];
	const struct register_effect *effect = &instruction->effect;
	const struct copy *source = NULL;
	struct storage slot;
	bool has_slot =
		instruction->has_operand && function_slot(function, &instruction->operand, &slot);

	*made = (struct copy){ { effect->target } };
	if (effect->kind == EFFECT_LOAD && has_slot) {
		source = find_copy(copies, slot);
	} else if (function_stored(function, copies->position) != NO_REGISTER && has_slot) {
		source = find_copy(copies, made->storage);
		made->storage = slot;
	} else if (effect->kind == EFFECT_COMPUTE && effect->value.index == NO_REGISTER &&
		   effect->value.mask == UINT64_MAX) {
		source = find_copy(copies, (struct storage){ effect->value.base });
		made->offset = effect->value.displacement;
	}
	made->offset += source ? source->offset : 0;
	return source && made->offset <= MAX_HEADER;
}

/* Applies the instruction at @copies->position, which is left for the caller to move. */
static void copies_execute(struct copies *copies, const struct function *function)
{
	uint32_t changes = function_changes(function, copies->position);
	struct copy made;
	bool copied = next_copy(function, copies, &made);

	for (size_t i = copies->count; i--;) {
		struct storage storage = copies->list[i].storage;

		if (changes >> storage.base & 1 ||
		    (storage.is_slot && function_overwrites(function, copies->position, storage)))
			copies->list[i] = copies->list[--copies->count];
	}
	if (copied && copies->count < MAX_COPIES)
		copies->list[copies->count++] = made;
}

/* The stack slot whose address the call at @position is given, where a short run of code says. */
static bool copies_argument_slot(const struct function *function, size_t position,
				 struct storage *slot)
{
	struct memory_operand address = {
		.address = formula_sum(function->binary->instruction_set->argument_register, 0)
	};

	while (!function_slot(function, &address, slot) &&
	       function_falls_into(function, position)) {
		const struct register_effect *effect =
			&function->instructions.items[--position].effect;

		if (!(function_changes(function, position) >> address.address.base & 1))
			continue;
		if (effect->kind != EFFECT_COMPUTE || effect->value.base == NO_REGISTER ||
		    effect->value.index != NO_REGISTER || address.address.displacement)
			return false;
		address.address = effect->value;
	}
	return function_slot(function, &address, slot);
}

struct follower {
	const struct code_facts *facts;
	struct block_uses *uses;
	bool *seen;
	size_t steps;
};

static void add_use(struct block_uses *uses, struct block_use added)
{
	for (struct block_use *use = uses->list; use < uses->list + uses->count; use++) {
		if (use->type == added.type && use->offset == added.offset) {
			use->may_be_array |= added.may_be_array;
			if (!use->sequence) {
				use->alias = added.alias;
				use->sequence = added.sequence;
			}
			return;
		}
	}
	bool follows_count = added.may_be_array && added.offset == MAX(added.type->alignment, 8);

	/* Allocators of every kind hold their memory as bytes. */
	if (uses->count < MAX_BLOCK_USES && added.type->size > 1 &&
	    (!added.offset || follows_count))
		uses->list[uses->count++] = added;
}

/* @pointer says what a register is to the program; it holds the block's address plus @offset. */
static void add_pointer(struct block_uses *uses, struct value pointer, uint64_t offset)
{
	if (pointer.base == BASE_OBJECT && !pointer.offset)
		add_use(uses, (struct block_use){ pointer.object.type, offset,
						  pointer.object.may_be_array, pointer.object.alias,
						  pointer.object.sequence });
}

static struct value declared_pointer(const struct code_facts *facts, Dwarf_Die *die)
{
	const struct data_type *type =
		type_of(&facts->function->binary->types, die, facts->function->language);

	return value_of_pointer(type_scalar_at(type, 0), ORIGIN_RESULT, NULL);
}

/* A constructor, or a function like one. */
static void add_first_parameter(struct follower *follower, Dwarf_Die *callee)
{
	if (!callee)
		return;
	DIE_FOR_EACH_CHILD(child, callee) {
		if (dwarf_tag(child) == DW_TAG_formal_parameter) {
			struct value pointer = declared_pointer(follower->facts, child);

			pointer.object.may_be_array = false;
			add_pointer(follower->uses, pointer, 0);
			return;
		}
	}
}

/*
 * Where the store at @position writes. A stack slot is reused, and until the store has been made
 * DWARF still shows the variable that it overwrites.
 */
static struct value destination_of(const struct code_facts *facts, size_t position)
{
	const struct function *function = facts->function;
	struct storage slot;

	if (!function_slot(function, &function->instructions.items[position].operand, &slot) ||
	    code_facts_in_frame(facts, position, slot.base, slot.offset).base != BASE_OBJECT)
		return trace_address(facts, position);
	return function_falls_into(function, position + 1) ?
		       code_facts_in_frame(facts, position + 1, slot.base, slot.offset) :
		       value_unknown(0);
}

static void note_uses(struct follower *follower, const struct copy *copy, size_t position)
{
	const struct code_facts *facts = follower->facts;
	struct function *function = facts->function;
	const struct instruction_set *set = function->binary->instruction_set;
	enum flow flow = function->instructions.items[position].flow;
	int number = copy->storage.base;

	add_pointer(follower->uses, code_facts_in_register(facts, position, number), copy->offset);
	if (number == function_stored(function, position))
		add_pointer(follower->uses,
			    code_facts_loaded(facts, destination_of(facts, position)),
			    copy->offset);
	if (flow == FLOW_CALL && number == set->argument_register && !copy->offset)
		add_first_parameter(follower, function_callee(function, position));
	if (flow == FLOW_END && number == set->result_register &&
	    die_has(&function->die, DW_AT_type)) {
		add_pointer(follower->uses, declared_pointer(facts, &function->die), copy->offset);
		follower->uses->is_returned |= !copy->offset;
	}
}

static void follow(struct follower *follower, struct copies copies)
{
	const struct function *function = follower->facts->function;

	while (copies.count && !follower->seen[copies.position] && follower->steps++ < MAX_STEPS) {
		const struct instruction *instruction =
			&function->instructions.items[copies.position];
		size_t next = copies.position + 1;

		follower->seen[copies.position] = true;
		for (size_t i = 0; i < copies.count; i++)
			if (!copies.list[i].storage.is_slot)
				note_uses(follower, &copies.list[i], copies.position);
		copies_execute(&copies, function);
		if ((instruction->flow == FLOW_BRANCH || instruction->flow == FLOW_JUMP) &&
		    function_position(function, instruction->target, &copies.position))
			follow(follower, copies);
		if (!function_falls_into(function, next))
			return;
		copies.position = next;
	}
}

/* Generic allocators, whose first type parameter is what they allocate. */
static bool is_typed_allocator(const char *name)
{
	static const char *const starts[] = {
		"alloc::raw_vec::RawVec<",
		"<alloc::raw_vec::RawVec<",
		"alloc::boxed::Box<",
		"<alloc::boxed::Box<",
	};

	for (size_t i = 0; i < COUNT_OF(starts); i++)
		if (!strncmp(name, starts[i], strlen(starts[i])))
			return true;
	return false;
}

static void add_allocator_type(struct block_uses *uses, const struct code_facts *facts,
			       Dwarf_Die *die)
{
	const char *name = die_text(die, DW_AT_name), *linked = die_linkage_name(die);
	SCOPED(arena) arena = { 0 };
	Dwarf_Die origin = *die;

	if (name && !strcmp(name, "allocate") && facts->function->language == LANGUAGE_CXX)
		add_pointer(uses, declared_pointer(facts, die), 0);
	if (!linked || !is_typed_allocator(demangle(linked, &arena)))
		return;
	die_follow(die, DW_AT_abstract_origin, &origin);
	add_use(uses, (struct block_use){ type_parameter(&facts->function->binary->types, &origin,
							 LANGUAGE_RUST),
					  0, true });
}

static void follow_from(struct block_uses *uses, const struct code_facts *facts, size_t position)
{
	const struct function *function = facts->function;
	const struct instruction_set *set = function->binary->instruction_set;
	SCOPED_FREE bool *seen = xcalloc(function->instructions.count, sizeof(bool));
	struct follower follower = { facts, uses, seen };
	struct copies copies = { position, { { { set->result_register } } }, 1 };
	const char *callee = function_callee_name(function, position - 1);

	/* This one returns the block through its first argument. */
	if (callee && strstr(callee, "posix_memalign")) {
		struct value result_slot =
			trace_content(facts, set->argument_register, position - 1);

		add_pointer(uses, code_facts_loaded(facts, result_slot), 0);
		copies.count = copies_argument_slot(function, position - 1, &copies.list->storage);
	}
	follow(&follower, copies);
}

void block_uses_find(struct block_uses *uses, const struct code_facts *facts,
		     uint64_t return_address)
{
	Dwarf_Die inlined[DIE_MAX_DEPTH];
	size_t depth = unit_functions_at(facts->function->unit, return_address - 1, inlined);
	size_t position;

	while (depth-- && !uses->count)
		add_allocator_type(uses, facts, &inlined[depth]);
	uses->from_container = uses->count;
	if (!uses->count && function_position(facts->function, return_address, &position) &&
	    position)
		follow_from(uses, facts, position);
}

static bool fits(const struct block_use *use, uint64_t block_size, enum block_shape shape,
		 bool from_container)
{
	bool many = use->may_be_array && (from_container || shape != SHAPE_SINGLE);
	uint64_t size = block_size - use->offset;

	if (use->offset + use->type->size > block_size || (use->offset && shape != SHAPE_COUNTED))
		return false;
	return use->type->size == size || type_is_open_ended(use->type) ||
	       (many && size % use->type->size == 0);
}

struct block_type block_uses_choose(const struct block_uses *uses, uint64_t size,
				    enum block_shape shape)
{
	struct block_type best = { 0 };

	for (const struct block_use *use = uses->list; use < uses->list + uses->count; use++)
		if (fits(use, size, shape, uses->from_container) &&
		    (!best.type || use->type->size > best.type->size))
			best = (struct block_type){ use->type, use->offset, use->alias,
						    use->sequence };
	return best;
}
