// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/types/locals.h"

#include "util/base/scoped.h"
#include "util/code/instruction.h"
#include "util/symbol/dwarf/unit.h"
#include "util/symbol/types/scopes.h"

enum {
	MAX_LOCALS = 1 << 18
};

struct reading {
	struct locals *locals;
	int frame_base; /* what DW_OP_fbreg counts from */
	const char *last; /* the latest entry seen */
};

static int general_register(uint64_t number)
{
	return number < REGISTER_COUNT ? (int)number : NO_REGISTER;
}

static int frame_base_of(Dwarf_Die *function)
{
	Dwarf_Attribute base;
	Dwarf_Op *ops;
	size_t count;

	if (!die_location(function, DW_AT_frame_base, &base) ||
	    dwarf_getlocation(&base, &ops, &count) || count != 1)
		return NO_REGISTER;
	if (ops->atom == DW_OP_call_frame_cfa)
		return FRAME_ADDRESS;
	return general_register((uint64_t)ops->atom - DW_OP_reg0);
}

/* Understands a register; a register or the frame base plus constants; and a pointer there. */
static void add_piece(const struct reading *reading, struct local local, const Dwarf_Op *ops,
		      size_t count)
{
	bool is_value = count > 1 && ops[count - 1].atom == DW_OP_stack_value;

	local.is_indirect = count > 1 && ops[count - 1].atom == DW_OP_deref;
	count -= is_value || local.is_indirect;
	bool adds = count == 2 && ops[1].atom == DW_OP_plus_uconst;

	if ((count != 1 && !adds) || reading->locals->list.count >= MAX_LOCALS)
		return;
	local.base = general_register((uint64_t)ops->atom - DW_OP_reg0);
	if (local.base == NO_REGISTER) {
		local.base = ops->atom == DW_OP_fbreg ?
				     reading->frame_base :
				     general_register((uint64_t)ops->atom - DW_OP_breg0);
		local.offset = (int64_t)(ops->number + (adds ? ops[1].number : 0));
		local.in_memory = !is_value;
		local.from_frame_base = ops->atom == DW_OP_fbreg;
	} else if (adds || local.is_indirect) {
		return;
	}
	/* Where such a reference is in memory, the address of the variable is. */
	if (local.captured.addr && local.in_memory && !local.is_indirect) {
		local.die = local.captured;
		local.is_indirect = true;
	}
	if (local.base != NO_REGISTER)
		ARRAY_PUSH(&reading->locals->list, local);
}

static void add_location(const struct reading *reading, struct local local, const Dwarf_Op *ops,
			 size_t count)
{
	size_t first = 0;

	for (size_t i = 0; i < count; i++) {
		if (ops[i].atom == DW_OP_bit_piece)
			return;
		if (ops[i].atom != DW_OP_piece)
			continue;
		local.piece_size = ops[i].number;
		add_piece(reading, local, ops + first, i - first);
		local.piece_offset += local.piece_size;
		first = i + 1;
	}
	if (!first && count)
		add_piece(reading, local, ops, count);
}

/* Inside a lambda, gcc makes up a reference for each variable that was captured so. */
static void find_captured(struct local *local)
{
	Dwarf_Die origin = local->die, type;

	if (dwarf_tag(&origin) != DW_TAG_variable || !die_has(&origin, DW_AT_artificial) ||
	    !die_peel_type(&origin, &type) || dwarf_tag(&type) != DW_TAG_reference_type)
		return;
	const char *name = die_text(&origin, DW_AT_name);

	die_follow(&local->die, DW_AT_abstract_origin, &origin);
	if (!name || name[0] == '_' || !scopes_find_captured(&origin, name, &local->captured))
		local->captured = (Dwarf_Die){ 0 };
}

static void add_variable(const struct reading *reading, struct local local,
			 const struct spans *scope)
{
	Dwarf_Attribute location;
	Dwarf_Addr base;
	Dwarf_Op *ops;
	size_t count;

	if (!die_location(&local.die, DW_AT_location, &location))
		return;
	find_captured(&local);
	if (!dwarf_getlocation(&location, &ops, &count)) {
		ARRAY_FOR_EACH(range, &scope->list) {
			local.start = range->start;
			local.end = range->end;
			add_location(reading, local, ops, count);
		}
		return;
	}
	for (ptrdiff_t at = 0; (at = dwarf_getlocations(&location, at, &base, &local.start,
							&local.end, &ops, &count)) > 0;)
		add_location(reading, local, ops, count);
}

static void read_scope(struct reading *reading, Dwarf_Die *scope, int depth)
{
	bool is_inlined = dwarf_tag(scope) == DW_TAG_inlined_subroutine;
	SCOPED(spans) code = { 0 };

	spans_add_code(&code, scope, 0);
	DIE_FOR_EACH_CHILD(child, scope) {
		int tag = dwarf_tag(child);
		bool is_parameter = tag == DW_TAG_formal_parameter;

		if ((const char *)child->addr <= reading->last || depth > DIE_MAX_DEPTH)
			return;
		reading->last = child->addr;
		if (tag == DW_TAG_variable || is_parameter)
			add_variable(reading,
				     (struct local){ .die = *child,
						     .is_inlined_parameter =
							     is_inlined && is_parameter },
				     &code);
		else if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine)
			read_scope(reading, child, depth + 1);
	}
}

void locals_read(struct locals *locals, Dwarf_Die *function)
{
	struct reading reading = { locals, frame_base_of(function), function->addr };

	read_scope(&reading, function, 0);
}

void locals_fini(struct locals *locals)
{
	ARRAY_FREE(&locals->list);
}
