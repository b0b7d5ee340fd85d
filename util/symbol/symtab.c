// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/symtab.h"

void symtab_add(struct symtab *table, uint64_t start, uint64_t end, struct symtab_entry entry)
{
	spans_add(&table->spans, start, end, table->entries.count);
	ARRAY_PUSH(&table->entries, entry);
}

/* perf's order of preference, so that both tools print the same name. @a was added after @b. */
static bool is_better_alias(const struct symtab_entry *a, const struct symtab_entry *b)
{
	size_t a_underscores = strspn(a->name, "_"), b_underscores = strspn(b->name, "_");

	if (!a->sized || !b->sized)
		return !b->sized;
	if ((a->binding == STB_WEAK) != (b->binding == STB_WEAK))
		return b->binding == STB_WEAK;
	if ((a->binding == STB_GLOBAL) != (b->binding == STB_GLOBAL))
		return a->binding == STB_GLOBAL;
	if (a_underscores != b_underscores)
		return a_underscores < b_underscores;
	return strlen(a->name) > strlen(b->name);
}

void symtab_finish(struct symtab *table)
{
	struct address_span *kept = NULL;

	spans_sort(&table->spans);
	ARRAY_FOR_EACH(span, &table->spans.list) {
		if (kept && kept->start == span->start) {
			if (is_better_alias(symtab_entry(table, span), symtab_entry(table, kept)))
				*kept = *span;
			continue;
		}
		if (kept && !symtab_entry(table, kept)->sized)
			kept->end = MIN(kept->end, span->start);
		kept = kept ? kept + 1 : span;
		*kept = *span;
	}
	table->spans.list.count = kept ? kept + 1 - table->spans.list.items : 0;
}

bool symtab_address_of(const struct symtab *table, const char *name, uint64_t *address)
{
	ARRAY_FOR_EACH(span, &table->spans.list) {
		if (!strcmp(symtab_entry(table, span)->name, name)) {
			*address = span->start;
			return true;
		}
	}
	return false;
}

const char *symtab_name_at(const struct symtab *table, uint64_t address)
{
	const struct symtab_entry *best = NULL;

	ARRAY_FOR_EACH(span, &table->spans.list)
		if (span->start == address &&
		    (!best || is_better_alias(symtab_entry(table, span), best)))
			best = symtab_entry(table, span);
	return best ? best->name : "";
}

void symtab_fini(struct symtab *table)
{
	spans_fini(&table->spans);
	ARRAY_FREE(&table->entries);
	arena_fini(&table->names);
}
