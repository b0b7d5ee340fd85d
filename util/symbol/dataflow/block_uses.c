// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/dataflow/block_uses.h"

#include "util/base/scoped.h"
#include "util/symbol/dataflow/copies.h"
#include "util/symbol/dataflow/trace.h"
#include "util/symbol/demangle.h"
#include "util/symbol/types/type_walk.h"

enum {
	MAX_STEPS = 300
};

struct follower {
	const struct evidence *evidence;
	struct block_uses *uses;
	bool *seen;
	size_t steps;
};

static void add_use(struct block_uses *uses, struct block_use added)
{
	for (struct block_use *use = uses->list; use < uses->list + uses->count; use++) {
		if (use->type == added.type && use->offset == added.offset) {
			use->may_be_array |= added.may_be_array;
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
						  pointer.object.may_be_array });
}

static struct value declared_pointer(const struct evidence *evidence, Dwarf_Die *die)
{
	const struct data_type *type =
		type_of(evidence->variables->types, die, evidence->function->language);

	return evidence_pointer(evidence, type_scalar_at(type, 0), ORIGIN_RESULT, NULL);
}

/* A constructor, or a function like one. */
static void add_first_parameter(struct follower *follower, Dwarf_Die *callee)
{
	if (!callee)
		return;
	DIE_FOR_EACH_CHILD(child, callee) {
		if (dwarf_tag(child) == DW_TAG_formal_parameter) {
			struct value pointer = declared_pointer(follower->evidence, child);

			pointer.object.may_be_array = false;
			add_pointer(follower->uses, pointer, 0);
			return;
		}
	}
}

static void note_uses(struct follower *follower, const struct copy *copy, size_t position)
{
	const struct evidence *evidence = follower->evidence;
	struct function *function = evidence->function;
	const struct instruction_set *set = function->binary->instruction_set;
	enum flow flow = function->instructions.items[position].flow;
	int number = copy->holder.base;

	add_pointer(follower->uses, evidence_in_register(evidence, position, number), copy->offset);
	if (number == function_stored(function, position))
		add_pointer(follower->uses,
			    evidence_loaded(evidence, trace_address(evidence, position)),
			    copy->offset);
	if (flow == FLOW_CALL && number == set->argument_register && !copy->offset)
		add_first_parameter(follower, function_callee(function, position));
	if (flow == FLOW_END && number == set->result_register &&
	    dwarf_hasattr_integrate(&function->die, DW_AT_type)) {
		add_pointer(follower->uses, declared_pointer(evidence, &function->die),
			    copy->offset);
		follower->uses->is_returned |= !copy->offset;
	}
}

static void follow(struct follower *follower, struct copies copies)
{
	const struct function *function = follower->evidence->function;

	while (copies.count && !follower->seen[copies.position] && follower->steps++ < MAX_STEPS) {
		const struct instruction *instruction =
			&function->instructions.items[copies.position];
		size_t next = copies.position + 1;

		follower->seen[copies.position] = true;
		for (size_t i = 0; i < copies.count; i++)
			if (!copies.list[i].holder.is_slot)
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

static void add_allocator_type(struct block_uses *uses, const struct evidence *evidence,
			       Dwarf_Die *die)
{
	const char *name = die_text(die, DW_AT_name), *linked = die_linkage_name(die);
	SCOPED(arena) arena = { 0 };
	Dwarf_Die origin = *die;

	if (name && !strcmp(name, "allocate") && evidence->function->language == LANGUAGE_CXX)
		add_pointer(uses, declared_pointer(evidence, die), 0);
	if (!linked || !is_typed_allocator(demangle(linked, &arena)))
		return;
	die_follow(die, DW_AT_abstract_origin, &origin);
	add_use(uses, (struct block_use){
			      type_parameter(evidence->variables->types, &origin, LANGUAGE_RUST), 0,
			      true });
}

static void follow_from(struct block_uses *uses, const struct evidence *evidence, size_t position)
{
	const struct function *function = evidence->function;
	const struct instruction_set *set = function->binary->instruction_set;
	SCOPED_FREE bool *seen = xcalloc(function->instructions.count, sizeof(bool));
	struct follower follower = { evidence, uses, seen };
	struct copies copies = { position, { { { set->result_register } } }, 1 };
	const char *callee = function_callee_name(function, position - 1);

	/* This one returns the block through its first argument. */
	if (callee && strstr(callee, "posix_memalign")) {
		struct value outlet = trace_content(evidence, set->argument_register, position - 1);

		add_pointer(uses, evidence_loaded(evidence, outlet), 0);
		copies.count = copies_argument_slot(function, position - 1, &copies.list->holder);
	}
	follow(&follower, copies);
}

void block_uses_find(struct block_uses *uses, const struct evidence *evidence,
		     uint64_t return_address)
{
	Dwarf_Die inlined[DIE_MAX_DEPTH];
	size_t depth = unit_functions_at(evidence->function->unit, return_address - 1, inlined);
	size_t position;

	while (depth-- && !uses->count)
		add_allocator_type(uses, evidence, &inlined[depth]);
	uses->from_container = uses->count;
	if (!uses->count && function_position(evidence->function, return_address, &position) &&
	    position)
		follow_from(uses, evidence, position);
}

static bool fits(const struct block_use *use, const struct block_request *block,
		 bool from_container)
{
	bool many = use->may_be_array && (from_container || block->shape != SHAPE_SINGLE);
	uint64_t size = block->size - use->offset;

	if (use->offset + use->type->size > block->size ||
	    (use->offset && block->shape != SHAPE_COUNTED))
		return false;
	return use->type->size == size || type_is_open_ended(use->type) ||
	       (many && size % use->type->size == 0);
}

struct block_type block_uses_choose(const struct block_uses *uses,
				    const struct block_request *block)
{
	struct block_type best = { 0 };

	for (const struct block_use *use = uses->list; use < uses->list + uses->count; use++)
		if (fits(use, block, uses->from_container) &&
		    (!best.type || use->type->size > best.type->size))
			best = (struct block_type){ use->type, use->offset };
	return best;
}
