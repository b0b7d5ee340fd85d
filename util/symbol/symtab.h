// SPDX-License-Identifier: GPL-2.0-only
/*
 * A symbol table, filled from an ELF file, the kernel's kallsyms or a JIT compiler's map. Add
 * symbols, finish it, then look up. Zeroed is empty.
 */
#pragma once

#include "util/symbol/elf_file.h"
#include "util/symbol/spans.h"

struct symtab_entry {
	const char *name; /* as linked; it must outlive the table */
	const char *shown; /* demangled; NULL until the table's user fills it */
	uint8_t binding; /* STB_* */
	bool sized; /* else it is taken to reach the next symbol */
	bool is_data;
};

struct symtab {
	struct spans spans; /* values are positions in @entries */
	ARRAY(struct symtab_entry) entries;
	struct arena names;
};

/* For an entry that is not sized, @end is as far as it can reach. */
void symtab_add(struct symtab *table, uint64_t start, uint64_t end, struct symtab_entry entry);

/* Sorts, and keeps of each set of aliases the one that perf would show. */
void symtab_finish(struct symtab *table);

static inline struct symtab_entry *symtab_entry(const struct symtab *table,
						const struct address_span *span)
{
	return &table->entries.items[span->value];
}

/* Slow lookups, for before symtab_finish(). The name is "" if no symbol starts at @address. */
bool symtab_address_of(const struct symtab *table, const char *name, uint64_t *address);
const char *symtab_name_at(const struct symtab *table, uint64_t address);

/* Thread-local variables go to @tls, by offset. Both tables borrow names from @file. */
void symtab_add_elf(struct symtab *table, struct symtab *tls, const struct elf_file *file,
		    const char *section_name);
/* The functions of a Go program, which its runtime needs and so stripping leaves. */
void symtab_add_go(struct symtab *table, const struct elf_file *file);
/* Adds "puts@plt" and the like. */
void symtab_add_plt(struct symtab *table, const struct elf_file *file, bool mangled);

enum {
	MAX_SYMBOL_TEXT = 1 << 30
};

/* These return false if @path is unreadable or gives no address. */
bool symtab_add_kallsyms(struct symtab *table, struct symtab *modules, const char *path);
bool symtab_add_jit_map(struct symtab *table, const char *path);

void symtab_fini(struct symtab *table);
