// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/types/scopes.h"

#include "util/base/scoped.h"
#include "util/symbol/spans.h"

struct scope {
	const char *name;
	size_t parent; /* position + 1, or 0 */
	bool is_class;
	Dwarf_Die die;
};

struct unit_scopes {
	uint64_t key; /* the address of the unit's root entry */
	struct spans extents; /* of the entries inside each scope; in the same order as @list */
	ARRAY(struct scope) list;
};

static bool is_class(int tag)
{
	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

/* @last is the latest entry seen, which keeps damaged sibling links from repeating work. */
static void index_scopes(struct unit_scopes *unit, Dwarf_Die *die, size_t parent, int depth,
			 uintptr_t *last)
{
	DIE_FOR_EACH_CHILD(child, die) {
		int tag = dwarf_tag(child);

		if ((uintptr_t)child->addr <= *last || depth > DIE_MAX_DEPTH)
			return;
		*last = (uintptr_t)child->addr;
		if ((tag != DW_TAG_namespace && !is_class(tag)) || dwarf_haschildren(child) <= 0)
			continue;
		size_t position = unit->list.count;

		ARRAY_PUSH(&unit->list, (struct scope){ die_text(child, DW_AT_name), parent,
							is_class(tag), *child });
		spans_add(&unit->extents, *last + 1, 0, position);
		index_scopes(unit, child, position + 1, depth + 1, last);
		unit->extents.list.items[position].end = *last + 1;
	}
}

static const struct unit_scopes *scopes_of_unit(struct scopes *scopes, Dwarf_Die *root)
{
	uint64_t key = (uintptr_t)root->addr;
	struct unit_scopes *unit = HASH_FIND(&scopes->units, struct unit_scopes, &key);
	uintptr_t last = key;

	if (!unit) {
		unit = HASH_INSERT(&scopes->units, struct unit_scopes, &key);
		index_scopes(unit, root, 0, 0, &last);
	}
	return unit;
}

static void append_scope(const struct unit_scopes *unit, size_t id, struct buffer *out)
{
	if (!id)
		return;
	const struct scope *scope = &unit->list.items[id - 1];

	append_scope(unit, scope->parent, out);
	if (scope->name)
		buffer_printf(out, "%s::", scope->name);
}

bool scopes_append(struct scopes *scopes, Dwarf_Die *die, struct buffer *out)
{
	Dwarf_Die declaration, root;

	if (die_follow(die, DW_AT_specification, &declaration))
		die = &declaration;
	if (!dwarf_diecu(die, &root, NULL, NULL))
		return false;
	const struct unit_scopes *unit = scopes_of_unit(scopes, &root);
	size_t id = spans_after(&unit->extents, (uintptr_t)die->addr);

	while (id && unit->extents.list.items[id - 1].end <= (uintptr_t)die->addr)
		id = unit->list.items[id - 1].parent;
	append_scope(unit, id, out);
	return id && unit->list.items[id - 1].is_class;
}

static bool is_in_anonymous_scope(const struct unit_scopes *unit, const struct scope *scope)
{
	while (scope->name && scope->parent)
		scope = &unit->list.items[scope->parent - 1];
	return !scope->name;
}

static bool is_wanted(struct scopes *scopes, struct scope *scope, const struct class_query *query)
{
	size_t length = strlen(query->name), own_length = strlen(scope->name);
	SCOPED(buffer) whole = { 0 };

	if (own_length > length || strcmp(query->name + length - own_length, scope->name) != 0 ||
	    dwarf_hasattr(&scope->die, DW_AT_declaration))
		return false;
	scopes_append(scopes, &scope->die, &whole);
	buffer_add_text(&whole, scope->name);
	return !strcmp(buffer_text(&whole), query->name) ||
	       (query->is_loose && own_length == length);
}

Dwarf_Die *scopes_find_class(struct scopes *scopes, Dwarf_Die *root,
			     const struct class_query *query)
{
	/* A copy, since looking at a class may index another unit, which moves the table. */
	const struct unit_scopes unit = *scopes_of_unit(scopes, root);

	ARRAY_FOR_EACH(scope, &unit.list)
		if (scope->is_class && scope->name && is_wanted(scopes, scope, query) &&
		    (query->is_loose || !is_in_anonymous_scope(&unit, scope)))
			return &scope->die;
	return NULL;
}

static Dwarf_Die *variable_among_children(Dwarf_Die *scope, const char *name, Dwarf_Die *found)
{
	DIE_FOR_EACH_CHILD(child, scope) {
		int tag = dwarf_tag(child);
		const char *its_name = die_text(child, DW_AT_name);

		if ((tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) && its_name &&
		    !strcmp(its_name, name) && !dwarf_hasattr(child, DW_AT_artificial)) {
			*found = *child;
			return found;
		}
	}
	return NULL;
}

/* Entries lie in the order of a walk, so @inner is under the last child that does not follow it. */
static bool descend_towards(Dwarf_Die *scope, const Dwarf_Die *inner)
{
	Dwarf_Die parent = *scope;

	DIE_FOR_EACH_CHILD(child, &parent) {
		if (child->addr > inner->addr)
			break;
		*scope = *child;
	}
	return scope->addr != parent.addr && scope->addr != inner->addr;
}

static bool is_reference(Dwarf_Die *variable)
{
	Dwarf_Die type;

	if (!die_peel_type(variable, &type))
		return true;
	return dwarf_tag(&type) == DW_TAG_reference_type ||
	       dwarf_tag(&type) == DW_TAG_rvalue_reference_type;
}

Dwarf_Die *scopes_find_captured(Dwarf_Die *inner, const char *name, Dwarf_Die *found)
{
	Dwarf_Die scope, *innermost = NULL;

	if (!dwarf_diecu(inner, &scope, NULL, NULL))
		return NULL;
	for (int depth = 0; depth < DIE_MAX_DEPTH && descend_towards(&scope, inner); depth++) {
		int tag = dwarf_tag(&scope);

		if ((tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block) &&
		    variable_among_children(&scope, name, found))
			innermost = found;
	}
	return innermost && !is_reference(innermost) ? innermost : NULL;
}

void scopes_fini(struct scopes *scopes)
{
	HASH_FOR_EACH(unit, &scopes->units, struct unit_scopes) {
		spans_fini(&unit->extents);
		ARRAY_FREE(&unit->list);
	}
	hash_table_fini(&scopes->units);
}
