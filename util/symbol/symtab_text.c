// SPDX-License-Identifier: GPL-2.0-only
/* Symbols from text: the kernel's kallsyms, and the perf-PID.map files of JIT compilers. */
#include "util/symbol/symtab.h"

#include <ctype.h>

#include "util/base/file.h"
#include "util/base/scoped.h"

enum {
	/* kallsyms gives no sizes. This keeps the last symbol of an area from claiming the gap. */
	MAX_KERNEL_SYMBOL = 1 << 20,
};

static uint8_t binding_of(char type)
{
	if (type == 'W' || type == 'V')
		return STB_WEAK;
	return isupper((unsigned char)type) ? STB_GLOBAL : STB_LOCAL;
}

/* These mark the ends of sections, and would claim every variable that kallsyms leaves out. */
static bool is_marker(const char *name)
{
	static const char *const starts[] = { "__start_",	 "__stop_",	  "__end_",
					      "__bss_",		 "__init_",	  "__brk_",
					      "__per_cpu_start", "__per_cpu_end", "__per_cpu_load",
					      "_sdata",		 "_edata",	  "_end" };

	for (size_t i = 0; i < COUNT_OF(starts); i++)
		if (!strncmp(name, starts[i], strlen(starts[i])))
			return true;
	return false;
}

/* "ffffffff81000000 T _text", then a tab and "[module]" if it is in one. */
static void add_kernel_symbol(struct symtab *table, struct symtab *modules, char *row)
{
	uint64_t start = strtoull(row, &row, 16);

	if (!start || strlen(row) < 4 || !strchr("TtWwDdBbRrVv", row[1]) || row[3] == '$')
		return;
	const char *name = row + 3;
	size_t length = strcspn(name, "\t ");
	struct symtab *home = name[length] ? modules : table;

	symtab_add(home, start, start + MIN(MAX_KERNEL_SYMBOL, UINT64_MAX - start),
		   (struct symtab_entry){ .name = arena_strndup(&home->names, name, length),
					  .binding = binding_of(row[1]),
					  .is_data = !strchr("TtWw", row[1]) && !is_marker(name) });
}

bool symtab_add_kallsyms(struct symtab *table, struct symtab *modules, const char *path)
{
	SCOPED_FREE char *text = file_read_text(path, MAX_SYMBOL_TEXT);

	for (char *rest = text; rest;)
		add_kernel_symbol(table, modules, strsep(&rest, "\n"));
	return table->entries.count;
}

/* "START SIZE name", in hexadecimal. */
static void add_jit_symbol(struct symtab *table, char *row)
{
	uint64_t start = strtoull(row, &row, 16);
	uint64_t size = strtoull(row, &row, 16);

	if (size && row[0] == ' ' && row[1])
		symtab_add(table, start, start + size,
			   (struct symtab_entry){ .name = arena_strdup(&table->names, row + 1),
						  .sized = true });
}

bool symtab_add_jit_map(struct symtab *table, const char *path)
{
	SCOPED_FREE char *text = file_read_text(path, MAX_SYMBOL_TEXT);

	for (char *rest = text; rest;)
		add_jit_symbol(table, strsep(&rest, "\n"));
	return table->entries.count;
}
