// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/types/scopes.h"

#include "util/symbol/spans.h"

struct scope {
	const char *name;
	size_t parent; /* position + 1, or 0 */
	bool is_class;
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

		ARRAY_PUSH(&unit->list,
			   (struct scope){ die_text(child, DW_AT_name), parent, is_class(tag) });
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

void scopes_fini(struct scopes *scopes)
{
	HASH_FOR_EACH(unit, &scopes->units, struct unit_scopes) {
		spans_fini(&unit->extents);
		ARRAY_FREE(&unit->list);
	}
	hash_table_fini(&scopes->units);
}
