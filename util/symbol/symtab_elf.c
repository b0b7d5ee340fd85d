// SPDX-License-Identifier: GPL-2.0-only
/* Symbols from an ELF file's tables and from its procedure linkage table. */
#include "util/symbol/symtab.h"

#include "util/base/scoped.h"
#include "util/symbol/demangle.h"
#include "util/symbol/relocations.h"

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
