// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/dwarf/unit.h"

#include "util/base/scoped.h"

bool spans_add_code(struct spans *spans, Dwarf_Die *die, uint64_t value)
{
	Dwarf_Addr base, start, end;
	ptrdiff_t at = 0;

	/* Linkers leave discarded code at address 0 or 1. */
	while ((at = dwarf_ranges(die, at, &base, &start, &end)) > 0)
		if (start > 1 && start < end)
			spans_add(spans, start, end, value);
	return !at;
}

static bool read_constant(Dwarf_Attribute *location, Dwarf_Op *op, uint64_t *value)
{
	Dwarf_Attribute indexed;

	*value = op->number;
	switch (op->atom) {
	case DW_OP_addr:
	case DW_OP_const4u:
	case DW_OP_const8u:
		return true;
	case DW_OP_addrx:
	case DW_OP_GNU_addr_index:
		return !dwarf_getlocation_attr(location, op, &indexed) &&
		       !dwarf_formaddr(&indexed, value);
	case DW_OP_constx:
	case DW_OP_GNU_const_index:
		return !dwarf_getlocation_attr(location, op, &indexed) &&
		       !dwarf_formudata(&indexed, value);
	default:
		return false;
	}
}

bool unit_variable_address(Dwarf_Die *die, uint64_t *address, bool *is_tls)
{
	Dwarf_Attribute location;
	Dwarf_Op *ops;
	size_t count;

	if (!die_location(die, DW_AT_location, &location) ||
	    dwarf_getlocation(&location, &ops, &count) || count < 1 || count > 2 ||
	    !read_constant(&location, ops, address))
		return false;
	uint8_t last = ops[count - 1].atom;

	*is_tls = last == DW_OP_form_tls_address || last == DW_OP_GNU_push_tls_address;
	/* LLVM merges variables into one block, and adds each one's offset. */
	if (last == DW_OP_plus_uconst)
		*address += ops[1].number;
	return count == 1 || *is_tls || last == DW_OP_plus_uconst;
}

/* Files @die under the address of @located, which for a common block is its first variable. */
static void add_variable(struct compile_unit *unit, Dwarf_Die *die, Dwarf_Die *located)
{
	uint64_t address;
	bool is_tls;

	if (!located || !unit_variable_address(located, &address, &is_tls))
		return;
	spans_add(&unit->variables[is_tls], address, address + 1, unit->dies.count);
	ARRAY_PUSH(&unit->dies, *die);
}

static void add_function(struct compile_unit *unit, Dwarf_Die *die)
{
	size_t before = unit->functions.list.count;

	spans_add_code(&unit->functions, die, unit->dies.count);
	if (unit->functions.list.count > before)
		ARRAY_PUSH(&unit->dies, *die);
}

struct unit_walk {
	struct compile_unit *unit;
	bool defines_outside_classes; /* as the compilers of C++ do */
	const char *last; /* entries only go forward, whatever their sibling links say */
};

/* Most entries of a unit are members and inlined calls, which define no function or variable. */
static bool may_hold_definitions(const struct unit_walk *walk, Dwarf_Die *die, int tag,
				 bool in_function)
{
	switch (tag) {
	case DW_TAG_inlined_subroutine:
	case DW_TAG_call_site:
	case DW_TAG_GNU_call_site:
	case DW_TAG_common_block:
		return false;
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
	case DW_TAG_enumeration_type:
		/* gcc defines the functions of local classes and lambdas in place. */
		return in_function || !walk->defines_outside_classes ||
		       !dwarf_hasattr(die, DW_AT_name);
	default:
		return true;
	}
}

static bool shows_types(Dwarf_Die *die, int tag)
{
	return tag == DW_TAG_formal_parameter || tag == DW_TAG_base_type ||
	       tag == DW_TAG_imported_unit || (tag == DW_TAG_variable && die_has(die, DW_AT_type));
}

static bool index_children(struct unit_walk *walk, Dwarf_Die *parent, int depth, bool in_function)
{
	struct compile_unit *unit = walk->unit;
	Dwarf_Die child;
	int status = depth > DIE_MAX_DEPTH ? -1 : dwarf_child(parent, &child);

	for (; !status; status = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_invalid || (const char *)child.addr <= walk->last)
			return false;
		walk->last = child.addr;
		unit->has_types = unit->has_types || shows_types(&child, tag);
		if (tag == DW_TAG_variable)
			add_variable(unit, &child, &child);
		else if (tag == DW_TAG_common_block)
			add_variable(unit, &child, die_first_child(&child, &(Dwarf_Die){ 0 }));
		else if (tag == DW_TAG_subprogram)
			add_function(unit, &child);
		if (may_hold_definitions(walk, &child, tag, in_function) &&
		    !index_children(walk, &child, depth + 1,
				    in_function || tag == DW_TAG_subprogram))
			return false;
	}
	return status > 0;
}

const char *unit_folder(const struct compile_unit *unit)
{
	Dwarf_Die skeleton = unit->skeleton;
	Dwarf_Attribute found;

	return dwarf_formstring(dwarf_attr(&skeleton, DW_AT_comp_dir, &found));
}

bool unit_index(struct compile_unit *unit)
{
	/* Under LTO a class without members may stand around the functions that it defines. */
	const char *producer = die_text(&unit->root, DW_AT_producer);
	bool is_cxx = die_language(&unit->root, LANGUAGE_C) == LANGUAGE_CXX &&
		      !(producer && strstr(producer, "GIMPLE"));
	bool whole = index_children(&(struct unit_walk){ unit, is_cxx, unit->root.addr },
				    &unit->root, 0, false);

	spans_sort(&unit->functions);
	spans_sort(&unit->variables[0]);
	spans_sort(&unit->variables[1]);
	return whole;
}

Dwarf_Die *unit_find(const struct compile_unit *unit, const struct spans *spans, uint64_t address)
{
	const struct address_span *span = spans_find(spans, address);

	return span ? &unit->dies.items[span->value] : NULL;
}

/* A static variable has no linkage name, and its symbol is its name with some decoration. */
static bool may_have_symbol(Dwarf_Die *die, const char *symbol)
{
	const char *linked = die_linkage_name(die);
	const char *name = linked ? linked : die_text(die, DW_AT_name);

	if (!name)
		return false;
	SCOPED_FREE char *dotted_symbol = xasprintf(".%s.", symbol);
	SCOPED_FREE char *dotted = xasprintf(".%s.", name);
	SCOPED_FREE char *mangled = xasprintf("%zu%s", strlen(name), name);

	return strstr(dotted_symbol, dotted) || strstr(symbol, mangled);
}

Dwarf_Die *unit_find_variable(const struct compile_unit *unit,
			      const struct linked_variable *variable)
{
	const struct spans *variables = &unit->variables[variable->is_tls];
	const struct address_span *spans = variables->list.items;

	for (size_t at = spans_after(variables, variable->address);
	     at && spans[at - 1].start == variable->address; at--) {
		Dwarf_Die *die = &unit->dies.items[spans[at - 1].value];

		/* Linkers leave discarded variables at 0, where the first thread-local one is. */
		if (variable->address || may_have_symbol(die, variable->symbol))
			return die;
	}
	return NULL;
}

static bool enter_scope(Dwarf_Die *scope, uint64_t address)
{
	DIE_FOR_EACH_CHILD(child, scope) {
		int tag = dwarf_tag(child);

		if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
		    dwarf_haspc(child, address) > 0) {
			*scope = *child;
			return true;
		}
	}
	return false;
}

size_t unit_functions_at(const struct compile_unit *unit, uint64_t address,
			 Dwarf_Die functions[DIE_MAX_DEPTH])
{
	const Dwarf_Die *outermost = unit_find(unit, &unit->functions, address);
	size_t count = 0;

	if (!outermost)
		return 0;
	Dwarf_Die scope = *outermost;

	do {
		if (dwarf_tag(&scope) != DW_TAG_lexical_block)
			functions[count++] = scope;
	} while (count < DIE_MAX_DEPTH && enter_scope(&scope, address));
	return count;
}

void unit_fini(struct compile_unit *unit)
{
	spans_fini(&unit->functions);
	spans_fini(&unit->variables[0]);
	spans_fini(&unit->variables[1]);
	ARRAY_FREE(&unit->dies);
	stand_in_fini(&unit->split_stand_in);
	stand_in_fini(&unit->lines_stand_in);
}
