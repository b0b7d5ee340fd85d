// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/symtab.h"

#include <ctype.h>

#include "util/base/file.h"
#include "util/base/scoped.h"
#include "util/code/go_table.h"
#include "util/symbol/demangle.h"
#include "util/symbol/relocations.h"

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

/* Arm and RISC-V mark runs of code and data with "$x", "$d" and the like. */
static bool is_label(const GElf_Sym *symbol, const char *name)
{
	int visibility = GELF_ST_VISIBILITY(symbol->st_other);

	return GELF_ST_TYPE(symbol->st_info) == STT_NOTYPE && name[0] != '$' &&
	       visibility != STV_HIDDEN && visibility != STV_INTERNAL;
}

static void add_symbol(struct symtab *table, struct symtab *tls, const struct elf_file *file,
		       const GElf_Sym *symbol, const char *name)
{
	int type = GELF_ST_TYPE(symbol->st_info);
	bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
	bool is_thumb = is_function && file->machine == EM_ARM && symbol->st_value & 1;
	uint64_t start = symbol->st_value - is_thumb, end = start + symbol->st_size;
	struct symtab_entry entry = { .name = name,
				      .binding = GELF_ST_BIND(symbol->st_info),
				      .sized = symbol->st_size,
				      .is_data = type == STT_OBJECT || type == STT_TLS };
	GElf_Shdr home;

	if (!gelf_getshdr(elf_getscn(file->elf, symbol->st_shndx), &home) ||
	    !(home.sh_flags & SHF_ALLOC))
		return;
	if (type == STT_TLS)
		symtab_add(tls, start, end, entry);
	else if (is_function || type == STT_OBJECT || is_label(symbol, name))
		symtab_add(table, start, entry.sized ? end : home.sh_addr + home.sh_size, entry);
}

void symtab_add_elf(struct symtab *table, struct symtab *tls, const struct elf_file *file,
		    const char *section_name)
{
	GElf_Shdr header;
	Elf_Data *data = elf_getdata(elf_file_section(file, section_name, &header), NULL);
	GElf_Sym symbol;

	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
		const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);

		if (name && *name && symbol.st_shndx != SHN_UNDEF &&
		    symbol.st_shndx < SHN_LORESERVE)
			add_symbol(table, tls, file, &symbol, name);
	}
}

void symtab_add_go(struct symtab *table, const struct elf_file *file)
{
	struct go_table functions = { 0 };

	go_table_read(&functions, file->elf);
	for (size_t i = 0; i < functions.function_count; i++) {
		struct go_function function = go_table_function_at(&functions, i);

		if (*function.name)
			symtab_add(table, function.start, function.end,
				   (struct symtab_entry){ .name = function.name,
							  .binding = STB_GLOBAL,
							  .sized = true });
	}
}

struct plt_shape {
	uint16_t machine;
	const char *section;
	uint32_t header_size, entry_size;
};

static const struct plt_shape plt_shapes[] = {
	{ EM_X86_64, ".plt", 16, 16 }, { EM_X86_64, ".plt.sec", 0, 16 }, { EM_386, ".plt", 16, 16 },
	{ EM_386, ".plt.sec", 0, 16 }, { EM_AARCH64, ".plt", 32, 16 },	 { EM_ARM, ".plt", 20, 12 },
	{ EM_RISCV, ".plt", 32, 16 },
};

/* Stubs lie in the order of the slots that they jump through. */
static void add_stubs(struct symtab *table, const struct relocations *slots,
		      const struct plt_shape *shape, const GElf_Shdr *section, bool mangled)
{
	uint64_t offset = shape->header_size;

	ARRAY_FOR_EACH(slot, &slots->list) {
		if (slot->kind == RELOCATION_TLS_DESCRIPTOR)
			continue;
		if (offset + shape->entry_size > section->sh_size)
			break;
		/* The slot of an ifunc has no symbol, only its resolver's address. */
		const char *linked = *slot->name ? slot->name : symtab_name_at(table, slot->value);
		const char *callee = mangled ? linked : demangle(linked, &table->names);
		struct symtab_entry entry = { .name = arena_printf(&table->names, "%s@plt", callee),
					      .binding = STB_GLOBAL,
					      .sized = true };

		entry.shown = entry.name;
		symtab_add(table, section->sh_addr + offset,
			   section->sh_addr + offset + shape->entry_size, entry);
		offset += shape->entry_size;
	}
}

void symtab_add_plt(struct symtab *table, const struct elf_file *file, bool mangled)
{
	SCOPED(relocations) slots = { 0 };
	GElf_Shdr section;

	if (!elf_file_section(file, ".dynsym", NULL))
		return;
	relocations_read(&slots, file, ".rela.plt");
	relocations_read(&slots, file, ".rel.plt");
	for (const struct plt_shape *shape = plt_shapes; shape < plt_shapes + COUNT_OF(plt_shapes);
	     shape++)
		if (shape->machine == file->machine &&
		    elf_file_section(file, shape->section, &section))
			add_stubs(table, &slots, shape, &section, mangled);
}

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

void symtab_fini(struct symtab *table)
{
	spans_fini(&table->spans);
	ARRAY_FREE(&table->entries);
	arena_fini(&table->names);
}
