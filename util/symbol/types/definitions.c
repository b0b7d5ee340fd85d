// SPDX-License-Identifier: GPL-2.0-only
/*
 * DWARF seldom has an index of types, and reading every unit of a large binary takes seconds. But
 * the symbol table knows where a class's constructors and destructors are, and their unit nearly
 * always defines it: _ZN3app5QueueC2Ev leads to app::Queue. Only if that fails are the units read
 * in order, up to a limit.
 */
#include "util/symbol/types/definitions.h"

#include <ctype.h>

enum {
	MAX_PLACES = 6,
	MAX_SEARCHED_BYTES = 16 << 20,
};

struct class_code {
	uint64_t key; /* the hash of the class's name, without scopes */
	uint64_t addresses[MAX_PLACES];
	size_t count;
};

/* If @symbol is a constructor or destructor, sets @key from the name of its class. */
static bool key_of_constructor(const char *symbol, uint64_t *key)
{
	const char *name = NULL;
	size_t length = 0;

	if (strncmp(symbol, "_ZN", 3) != 0)
		return false;
	for (symbol += 3; isdigit((unsigned char)*symbol); symbol = name + length) {
		char *after_length;

		length = strtoul(symbol, &after_length, 10);
		name = after_length;
		if (strnlen(name, length) < length)
			return false;
	}
	if (!name || (symbol[0] != 'C' && symbol[0] != 'D') || !isdigit((unsigned char)symbol[1]))
		return false;
	*key = hash_bytes(name, length);
	return true;
}

static void read_constructors(struct definitions *definitions)
{
	uint64_t key;

	ARRAY_FOR_EACH(span, &definitions->symtab->spans.list) {
		if (!key_of_constructor(symtab_entry(definitions->symtab, span)->name, &key))
			continue;
		struct class_code *code =
			HASH_INSERT(&definitions->constructors, struct class_code, &key);

		if (code->count < MAX_PLACES)
			code->addresses[code->count++] = span->start;
	}
	definitions->constructors_read = true;
}

static Dwarf_Die *find_by_constructor(struct definitions *definitions,
				      const struct class_query *query)
{
	const char *colon = strrchr(query->name, ':'), *name = colon ? colon + 1 : query->name;
	uint64_t key = hash_bytes(name, strlen(name));
	Dwarf_Die root, *found = NULL;

	if (!definitions->constructors_read)
		read_constructors(definitions);
	const struct class_code *code =
		HASH_FIND(&definitions->constructors, struct class_code, &key);

	for (size_t i = 0; code && !found && i < code->count; i++) {
		const struct compile_unit *unit =
			debug_info_unit_of_code(definitions->info, code->addresses[i]);

		if (unit) {
			root = unit->root;
			found = scopes_find_class(definitions->scopes, &root, query);
		}
	}
	return found;
}

static Dwarf_Die *find_in_order(struct definitions *definitions, Dwarf *dwarf,
				const struct class_query *query)
{
	Dwarf_Die root, *found = NULL;
	size_t searched = 0;
	uint8_t kind;

	for (Dwarf_CU *unit = NULL;
	     !found && (query->is_loose || searched < MAX_SEARCHED_BYTES) &&
	     !dwarf_get_units(dwarf, unit, &unit, NULL, &kind, &root, NULL) && root.addr;) {
		if (kind == DW_UT_skeleton && dwarf == definitions->info->dwarf) {
			const struct compile_unit *split =
				debug_info_unit(definitions->info, dwarf_dieoffset(&root));

			root = split ? split->root : root;
		}
		found = scopes_find_class(definitions->scopes, &root, query);
		searched += die_unit_size(&root);
	}
	return found;
}

Dwarf_Die *definitions_find(struct definitions *definitions, const struct class_query *query)
{
	Dwarf_Die *found = find_by_constructor(definitions, query);

	if (!found)
		found = find_in_order(definitions, definitions->info->dwarf, query);
	if (!found && definitions->info->shared)
		found = find_in_order(definitions, definitions->info->shared, query);
	return found;
}

void definitions_fini(struct definitions *definitions)
{
	hash_table_fini(&definitions->constructors);
}
