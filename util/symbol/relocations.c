// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/relocations.h"

static const struct {
	uint16_t machine;
	uint32_t type;
	enum relocation_kind kind;
} kinds[] = {
	{ EM_X86_64, R_X86_64_GLOB_DAT, RELOCATION_ADDRESS },
	{ EM_X86_64, R_X86_64_RELATIVE, RELOCATION_ADDRESS },
	{ EM_X86_64, R_X86_64_DTPMOD64, RELOCATION_TLS_MODULE },
	{ EM_X86_64, R_X86_64_TPOFF64, RELOCATION_TLS_OFFSET },
	{ EM_X86_64, R_X86_64_TLSDESC, RELOCATION_TLS_DESCRIPTOR },
	{ EM_AARCH64, R_AARCH64_TLSDESC, RELOCATION_TLS_DESCRIPTOR },
	{ EM_AARCH64, R_AARCH64_GLOB_DAT, RELOCATION_ADDRESS },
	{ EM_AARCH64, R_AARCH64_RELATIVE, RELOCATION_ADDRESS },
	{ EM_AARCH64, R_AARCH64_TLS_DTPMOD, RELOCATION_TLS_MODULE },
	{ EM_AARCH64, R_AARCH64_TLS_TPREL, RELOCATION_TLS_OFFSET },
};

static enum relocation_kind kind_of(uint16_t machine, uint32_t type)
{
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (kinds[i].machine == machine && kinds[i].type == type)
			return kinds[i].kind;
	return RELOCATION_OTHER;
}

static bool read_entry(Elf_Data *data, int position, GElf_Rela *entry)
{
	GElf_Rel plain;

	if (data->d_type == ELF_T_RELA)
		return gelf_getrela(data, position, entry);
	if (!gelf_getrel(data, position, &plain))
		return false;
	*entry = (GElf_Rela){ plain.r_offset, plain.r_info, 0 };
	return true;
}

static int compare_addresses(const void *left, const void *right)
{
	const struct relocation *a = left, *b = right;

	return COMPARE(a->address, b->address);
}

void relocations_read(struct relocations *relocations, const struct elf_file *file,
		      const char *section_name)
{
	GElf_Shdr header;
	Elf_Data *entries = elf_getdata(elf_file_section(file, section_name, NULL), NULL);
	Elf_Data *symbols = elf_getdata(elf_file_section(file, ".dynsym", &header), NULL);
	GElf_Rela entry;

	for (int i = 0; entries && symbols && read_entry(entries, i, &entry); i++) {
		GElf_Sym symbol = { 0 };

		gelf_getsym(symbols, GELF_R_SYM(entry.r_info), &symbol);
		const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);

		ARRAY_PUSH(&relocations->list,
			   (struct relocation){
				   .address = entry.r_offset,
				   .kind = kind_of(file->machine, GELF_R_TYPE(entry.r_info)),
				   .name = name ? name : "",
				   .is_local = !symbol.st_name || symbol.st_shndx != SHN_UNDEF,
				   .value = symbol.st_value + entry.r_addend,
			   });
		relocations->has_tls_descriptors |=
			ARRAY_LAST(&relocations->list)->kind == RELOCATION_TLS_DESCRIPTOR;
	}
	ARRAY_SORT(&relocations->list, compare_addresses);
}

const struct relocation *relocations_find(const struct relocations *relocations, uint64_t address)
{
	struct relocation key = { .address = address };

	if (!relocations->list.count)
		return NULL;
	return bsearch(&key, relocations->list.items, relocations->list.count, sizeof(key),
		       compare_addresses);
}

void relocations_fini(struct relocations *relocations)
{
	ARRAY_FREE(&relocations->list);
}
