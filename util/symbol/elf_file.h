// SPDX-License-Identifier: GPL-2.0-only
/* An ELF file of any machine, mapped read-only. It holds no descriptor. Zeroed is closed. */
#pragma once

#include <gelf.h>

#include "util/base/cursor.h"
#include "util/symbol/build_id.h"

struct elf_file {
	Elf *elf;
	char *path;
	struct build_id build_id;
	uint16_t machine;
	uint8_t address_size;
	bool swapped;
	bool is_fixed; /* linked for one address, so its code may hold plain addresses */
	uint64_t inode;
	int64_t modified; /* seconds since 1970 */
	long modified_ns; /* and the rest */
	ARRAY(GElf_Phdr) segments;
};

/* False, leaving @file closed, unless @path is a regular file in ELF format. */
bool elf_file_open(struct elf_file *file, const char *path);

/* The vDSO of this process. */
bool elf_file_open_vdso(struct elf_file *file);

/* The section called @name, if the file holds its bytes; else NULL. @header may be NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);

/* The same section's bytes, as they are now: libdw unpacks compressed ones in place. */
struct cursor elf_file_section_bytes(const struct elf_file *file, const char *name);

/* An executable, as opposed to a library. */
bool elf_file_is_program(const struct elf_file *file);

bool elf_file_has_dwarf(const struct elf_file *file);

/* The segment of @type that holds @address, or NULL. */
const GElf_Phdr *elf_file_segment(const struct elf_file *file, uint32_t type, uint64_t address);

/* The bytes from @address to the end of what the file holds of its segment. */
struct cursor elf_file_bytes_at(const struct elf_file *file, uint64_t address);

void elf_file_fini(struct elf_file *file);
