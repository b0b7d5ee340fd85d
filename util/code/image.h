// SPDX-License-Identifier: GPL-2.0-only
/*
 * An executable file of this machine, as the loader sees it: segments and unwind tables, which
 * stripping leaves in place. Addresses are those of the link. It is read, not mapped: a
 * build that overwrites it must not kill the recorder with SIGBUS.
 */
#pragma once

#include <elf.h>
#include <stdbool.h>

#include "util/base/array.h"
#include "util/code/unwind_tables.h"

struct address_range {
	uint64_t start, end;
};

static inline bool range_has(struct address_range range, uint64_t addr)
{
	return addr >= range.start && addr < range.end;
}

struct unwind_entry {
	int32_t function, description;
};

struct image {
	int fd;
	Elf *elf;
	struct unwind_tables unwind;
	const struct go_table *go;
	ARRAY(Elf64_Phdr) segments; /* those that are loaded */
	uint64_t table_base; /* what the table's entries are relative to */
	ARRAY(struct unwind_entry) table; /* of .eh_frame_hdr, in which libdw finds no starts */
};

/* Takes @fd over. NULL unless it is a 64-bit ELF file for @set's machine. */
struct image *image_new(int fd, const struct instruction_set *set);
void image_free(struct image *image);

/* The address of the code at @file_offset. */
bool image_code_address(const struct image *image, uint64_t file_offset, uint64_t *addr);

/* Returns how many bytes from @addr on the file has. */
size_t image_read(const struct image *image, uint64_t addr, void *bytes, size_t size);

/* The start of the last function that begins at or before @addr, or 0. It is quick. */
uint64_t image_function_start(const struct image *image, uint64_t addr);
/* The end of the function at @start, or @start if that is unknown. */
uint64_t image_function_end(const struct image *image, uint64_t start);
