// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/block_uses.h"

#include "util/base/scoped.h"
#include "util/symbol/demangle.h"
#include "util/symbol/trace.h"
#include "util/symbol/type_walk.h"

enum {
	MOST_STEPS = 300,
	MOST_SLOTS = 4,
};

/* Where copies of the block's address are, just before the instruction at @position. */
struct copies {
	size_t position;
	uint32_t registers;
	struct holder slots[MOST_SLOTS];
	size_t slot_count;
};

struct follower {
	const struct evidence *evidence;
	struct block_uses *uses;
	bool *seen;
	size_t steps;
};

static void add_type(struct block_uses *uses, const struct data_type *type, bool may_be_array)
{
	for (struct block_use *use = uses->list; use < uses->list + uses->count; use++) {
		if (use->type == type) {
			use->may_be_array |= may_be_array;
			return;
		}
	}
	/* Allocators of every kind hold their memory as bytes. */
	if (uses->count < MOST_BLOCK_USES && type->size > 1)
		uses->list[uses->count++] = (struct block_use){ type, may_be_array };
}

static void add_pointer(struct block_uses *uses, struct value pointer)
{
	if (pointer.base == BASE_OBJECT && !pointer.offset)
		add_type(uses, pointer.object.type, pointer.object.may_be_array);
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
	DIE_FOR_EACH_CHILD(child, callee) {
		if (dwarf_tag(child) == DW_TAG_formal_parameter) {
			struct value pointer = declared_pointer(follower->evidence, child);

			pointer.object.may_be_array = false;
			add_pointer(follower->uses, pointer);
			return;
		}
	}
}

static bool holds(const struct copies *copies, int number)
{
	return number != NO_REGISTER && copies->registers >> number & 1;
}

static void note_uses(struct follower *follower, const struct copies *copies,
		      const struct instruction *instruction)
{
	const struct evidence *evidence = follower->evidence;
	const struct instruction_set *set = evidence->function->binary->instruction_set;
	Dwarf_Die *callee = NULL;

	for (int number = 0; number < REGISTER_COUNT; number++)
		if (holds(copies, number))
			add_pointer(follower->uses,
				    evidence_in_register(evidence, copies->position, number));
	if (holds(copies, function_stored(evidence->function, copies->position)))
		add_pointer(follower->uses,
			    evidence_loaded(evidence, trace_address(evidence, copies->position)));
	if (instruction->flow == FLOW_CALL && holds(copies, set->argument_register))
		callee = function_callee(evidence->function, copies->position);
	if (callee)
		add_first_parameter(follower, callee);
	if (instruction->flow == FLOW_END && holds(copies, set->result_register) &&
	    dwarf_hasattr_integrate(&evidence->function->die, DW_AT_type)) {
		add_pointer(follower->uses, declared_pointer(evidence, &evidence->function->die));
		follower->uses->is_returned = true;
	}
}

static bool makes_copy(const struct function *function, const struct copies *copies,
		       const struct instruction *instruction)
{
	const struct formula *value = &instruction->effect.value;
	struct holder slot;

	if (instruction->effect.kind == EFFECT_COMPUTE)
		return holds(copies, value->base) && value->index == NO_REGISTER &&
		       !value->displacement && value->mask == UINT64_MAX;
	if (instruction->effect.kind != EFFECT_LOAD ||
	    !function_slot(function, &instruction->operand, &slot))
		return false;
	for (size_t i = 0; i < copies->slot_count; i++)
		if (holder_equal(copies->slots[i], slot))
			return true;
	return false;
}

static void execute(const struct function *function, struct copies *copies,
		    const struct instruction *instruction)
{
	uint32_t changes = function_changes(function, copies->position);
	bool copied = makes_copy(function, copies, instruction);
	struct holder slot;

	for (size_t i = copies->slot_count; i--;)
		if (changes >> copies->slots[i].base & 1 ||
		    function_overwrites(function, copies->position, copies->slots[i]))
			copies->slots[i] = copies->slots[--copies->slot_count];
	if (holds(copies, function_stored(function, copies->position)) &&
	    copies->slot_count < MOST_SLOTS &&
	    function_slot(function, &instruction->operand, &slot))
		copies->slots[copies->slot_count++] = slot;
	copies->registers &= ~changes;
	if (copied)
		copies->registers |= UINT32_C(1) << instruction->effect.target;
}

static void follow(struct follower *follower, struct copies copies)
{
	const struct function *function = follower->evidence->function;

	while ((copies.registers || copies.slot_count) && !follower->seen[copies.position] &&
	       follower->steps++ < MOST_STEPS) {
		const struct instruction *instruction =
			&function->instructions.items[copies.position];
		size_t next = copies.position + 1;

		follower->seen[copies.position] = true;
		note_uses(follower, &copies, instruction);
		execute(function, &copies, instruction);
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
		add_pointer(uses, declared_pointer(evidence, die));
	if (!linked || !is_typed_allocator(demangle(linked, &arena)))
		return;
	die_follow(die, DW_AT_abstract_origin, &origin);
	add_type(uses, type_parameter(evidence->variables->types, &origin, LANGUAGE_RUST), true);
}

void block_uses_find(struct block_uses *uses, const struct evidence *evidence,
		     uint64_t return_address)
{
	const struct function *function = evidence->function;
	Dwarf_Die inlined[DIE_MOST_DEPTH];
	size_t depth = unit_functions_at(function->unit, return_address - 1, inlined);
	SCOPED_FREE bool *seen = xcalloc(function->instructions.count + 1, sizeof(bool));
	struct follower follower = { evidence, uses, seen };
	struct copies copies = { .registers =
					 1u << function->binary->instruction_set->result_register };

	while (depth-- && !uses->count)
		add_allocator_type(uses, evidence, &inlined[depth]);
	uses->from_container = uses->count;
	if (!uses->count && function_position(function, return_address, &copies.position))
		follow(&follower, copies);
}
