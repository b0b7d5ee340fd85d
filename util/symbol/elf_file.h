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
	void *memory; /* that @elf points into, if the file is not on disk; owned */
	bool sections_are_mapped; /* it was assembled from read-only mappings of files */
};

/* False, leaving @file closed, unless @path is a regular file in ELF format. */
bool elf_file_open(struct elf_file *file, const char *path);

/* The vDSO of this process. */
bool elf_file_open_vdso(struct elf_file *file);

/* The file whose @size bytes are at @bytes, which it takes over even if it fails. */
bool elf_file_open_memory(struct elf_file *file, void *bytes, size_t size, const char *name);

struct elf_section {
	const char *name;
	struct cursor bytes;
};

/*
 * Makes a file for libdw of @sections, whose bytes it borrows, for the machine of @model. If @fd is
 * not NULL the file is also written out, to a descriptor that the caller closes.
 */
bool elf_file_assemble(struct elf_file *file, const struct elf_file *model,
		       const struct elf_section *sections, size_t count, int *fd);

/* The section called @name, if the file holds its bytes; else NULL. @header may be NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);

/* The same section's bytes, unpacked if they are compressed; also for ".debug_x" those of
 * ".zdebug_x". */
struct cursor elf_file_section_bytes(const struct elf_file *file, const char *name);

/* From the first byte of code in any section to the last. A separate debug file knows this too. */
void elf_file_code_range(const struct elf_file *file, uint64_t *start, uint64_t *end);

/* Writes the low @size bytes of @value to @bytes, in the file's byte order. */
void elf_file_store(const struct elf_file *file, uint8_t *bytes, uint64_t value, size_t size);

/* An executable, as opposed to a library. */
bool elf_file_is_program(const struct elf_file *file);

bool elf_file_has_dwarf(const struct elf_file *file);
bool elf_file_is_go(const struct elf_file *file);

/* The file that has the rest of @file's DWARF, as `dwz -5` records it; its checksum is its build
 * id. */
bool elf_file_supplement(const struct elf_file *file, const char **path, struct build_id *id);

/* The segment of @type that holds @address, or NULL. */
const GElf_Phdr *elf_file_segment(const struct elf_file *file, uint32_t type, uint64_t address);

/* The bytes from @address to the end of what the file holds of its segment. */
struct cursor elf_file_bytes_at(const struct elf_file *file, uint64_t address);

/* As they lie in the file, cut to its end. */
struct cursor elf_file_raw_bytes(const struct elf_file *file, uint64_t offset, uint64_t size);

/* Says that @bytes of the file need not stay in memory. They remain readable. Thread-safe. */
void elf_file_release(const struct elf_file *file, struct cursor bytes);

void elf_file_fini(struct elf_file *file);
