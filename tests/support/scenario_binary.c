// SPDX-License-Identifier: GPL-2.0-only
#include "tests/support/scenario_binary.h"

#include <elfutils/libdwelf.h>
#include <gelf.h>

#include "tests/support/scenario_parts.h"
#include "util/base/file.h"
#include "util/symbol/build_id.h"

enum {
	PAGE_BYTES = 4096
};

static void map_segments(struct scenario *s, Elf *elf, const char *path, uint64_t base)
{
	const void *bytes = NULL;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
	const struct build_id none = { 0 }, id = size > 0 ? build_id_of(bytes, size) : none;
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		uint64_t slack = segment.p_vaddr % PAGE_BYTES;

		if (segment.p_type == PT_LOAD)
			scenario_mmap(s, .start = base + segment.p_vaddr - slack,
				      .size = ROUND_UP(segment.p_memsz + slack, PAGE_BYTES),
				      .file_offset = segment.p_offset - slack, .path = path,
				      .build_id = segment.p_flags & PF_X ? id : none,
				      .executable = segment.p_flags & PF_X,
				      .read_only = !(segment.p_flags & (PF_W | PF_X)));
	}
}

static void add_functions(struct scenario_binary *binary, Elf_Scn *section, uint64_t base)
{
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!gelf_getshdr(section, &header) ||
	    (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
		return;
	for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol); i++)
		if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size)
			ARRAY_PUSH(&binary->functions, base + symbol.st_value);
}

void scenario_map_binary(struct scenario *s, const char *path, struct scenario_binary *binary)
{
	struct error err;
	SCOPED_CLOSE int fd = file_open_regular(path, &err);
	SCOPED_FREE char *absolute = realpath(path, NULL);
	GElf_Ehdr header;

	scenario_insist(fd >= 0, &err);
	elf_version(EV_CURRENT);
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);

	scenario_insist(gelf_getehdr(elf, &header), &(struct error){ .text = "not an ELF file" });
	uint64_t base = header.e_type == ET_DYN ? SCENARIO_BINARY_BASE : 0;

	map_segments(s, elf, absolute, base);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		add_functions(binary, section, base);
	elf_end(elf);
}

void scenario_binary_fini(struct scenario_binary *binary)
{
	ARRAY_FREE(&binary->functions);
}
