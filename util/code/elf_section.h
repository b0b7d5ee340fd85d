// SPDX-License-Identifier: GPL-2.0-only
/* Finds a section by its name, which libelf has no call for. */
#pragma once

#include <gelf.h>
#include <string.h>

/* NULL unless the file holds the bytes of such a section. */
static inline Elf_Scn *elf_section_named(Elf *elf, const char *name)
{
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const char *found = gelf_getshdr(section, &header) ?
					    elf_strptr(elf, names, header.sh_name) :
					    NULL;

		if (found && header.sh_type != SHT_NOBITS && !strcmp(found, name))
			return section;
	}
	return NULL;
}
