// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/types/variables.h"

#include "util/base/scoped.h"
#include "util/symbol/dwarf/debug_info.h"
#include "util/symbol/frames.h"
#include "util/symbol/standard_library.h"

struct known_variable {
	uint64_t key; /* the address of its symbol's entry */
	struct variable *variables; /* one, unless the symbol is a Fortran common block */
	size_t count;
};

static Dwarf_Die *find_by_name(const struct compile_unit *unit, const struct symtab_entry *entry,
			       Dwarf_Die *found)
{
	Dwarf_Die root = unit->root;

	DIE_FOR_EACH_CHILD(child, &root) {
		if (dwarf_tag(child) != DW_TAG_variable ||
		    (entry->binding != STB_LOCAL && !die_has(child, DW_AT_external)))
			continue;
		const char *linked = die_linkage_name(child);

		linked = linked ? linked : die_text(child, DW_AT_name);
		if (linked && !strcmp(linked, entry->name)) {
			*found = *child;
			return found;
		}
	}
	return NULL;
}

static Dwarf_Die *find_entry(const struct variable_query *query, uint64_t address,
			     const struct symtab_entry *entry, Dwarf_Die *room)
{
	struct debug_info *info = binary_debug_info(query->binary);
	const struct compile_unit *unit = query->likely_unit;
	struct linked_variable linked = { entry->name, address, query->is_tls };
	Dwarf_Die *die = unit ? unit_find_variable(unit, &linked) : NULL;

	if (!die && info)
		die = debug_info_variable(info, &query->binary->image, &linked);
	/* For AArch64 and in .dwo files, gcc gives thread-local variables no usable location. */
	if (!die && unit && (query->is_tls || entry->binding != STB_LOCAL))
		die = find_by_name(unit, entry, room);
	return die;
}

static void add_type(struct binary *binary, bool is_tls, Dwarf_Die *die, struct variable *variable)
{
	const struct data_type *type = type_of(&binary->types, die, LANGUAGE_C);
	const char *name = binary_name_of(binary, die);

	variable->name = name ? name : variable->name;
	const char *macro_part =
		type->language == LANGUAGE_RUST && is_tls ? strstr(variable->name, "::{") : NULL;

	/* thread_local! hides the variable in a closure under the user's name. */
	if (macro_part)
		variable->name = arena_strndup(&binary->context->arena, variable->name,
					       macro_part - variable->name);
	variable->declared =
		debug_info_declaration(binary->debug_info, die, &binary->context->arena);
	variable->declared_at = declaration_site_text(variable->declared, &binary->context->arena);
	if (type->kind == TYPE_UNKNOWN || type->size > variable->size)
		return;
	variable->type = type;
	variable->alignment = die_alignment(die, type->alignment);
	variable->declaration = type_declaration(type, variable->name, &binary->context->arena);
}

/* A common block is one symbol for several variables. */
static void split_common_block(struct known_variable *known, const struct variable_query *query,
			       Dwarf_Die *block)
{
	struct binary *binary = query->binary;
	const struct variable whole = *known->variables;
	SCOPED_ARRAY ARRAY(struct variable) parts = { 0 };
	bool is_tls;

	DIE_FOR_EACH_CHILD(child, block) {
		struct variable part = whole;

		part.size = type_of(&binary->types, child, LANGUAGE_FORTRAN)->size;
		if (!unit_variable_address(child, &part.address, &is_tls) || !part.size)
			continue;
		add_type(binary, query->is_tls, child, &part);
		ARRAY_PUSH(&parts, part);
	}
	if (!parts.count)
		return;
	known->variables =
		arena_copy(&binary->context->arena, parts.items, parts.count, sizeof(whole));
	known->count = parts.count;
}

static const struct known_variable *describe(struct variables *variables,
					     const struct variable_query *query,
					     const struct address_span *span,
					     const struct symtab_entry *entry)
{
	uint64_t key = (uintptr_t)entry;
	struct known_variable *known = HASH_INSERT(&variables->known, struct known_variable, &key);
	struct binary *binary = query->binary;
	const char *module = basename(binary->search.path);

	if (known->count)
		return known;
	Dwarf_Die room, *die = find_entry(query, span->start, entry, &room);

	known->count = 1;
	known->variables = ARENA_NEW(&binary->context->arena, struct variable, 1);
	*known->variables =
		(struct variable){ .name = binary_shown_name(binary, entry->name),
				   .module = module,
				   .address = span->start,
				   .size = span->end - span->start,
				   .is_library = variable_is_standard(entry->name, module) };
	if (die && dwarf_tag(die) == DW_TAG_common_block)
		split_common_block(known, query, die);
	else if (die)
		add_type(binary, query->is_tls, die, known->variables);
	return known;
}

const struct variable *variables_first(struct variables *variables,
				       const struct variable_query *query, uint64_t from,
				       uint64_t to)
{
	const struct symtab *globals = binary_symtab(query->binary);
	const struct symtab *table = query->is_tls ? &query->binary->tls : globals;
	const struct address_span *spans = table->spans.list.items;
	const struct address_span *holder = spans_find(&table->spans, from);
	size_t at = holder ? (size_t)(holder - spans) : spans_after(&table->spans, from);

	for (; at < table->spans.list.count && spans[at].start < to; at++) {
		const struct symtab_entry *entry = symtab_entry(table, &spans[at]);

		if (!entry->is_data || spans[at].end <= from)
			continue;
		const struct known_variable *known = describe(variables, query, &spans[at], entry);

		for (const struct variable *each = known->variables;
		     each < known->variables + known->count; each++)
			if (each->address < to && each->address + each->size > from)
				return each;
	}
	return NULL;
}

void variables_fini(struct variables *variables)
{
	hash_table_fini(&variables->known);
}
