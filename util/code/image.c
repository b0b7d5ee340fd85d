// SPDX-License-Identifier: GPL-2.0-only
#include "util/code/image.h"

#include <gelf.h>
#include <string.h>
#include <unistd.h>

#include "util/base/file.h"

enum {
	MAX_FUNCTIONS = 1 << 23,
	/* Reading the debug information of a larger file would make the recorder lose samples. */
	MAX_DEBUG_FRAME_FILE_BYTES = 128 << 20,
	/* The pointer encodings of .eh_frame_hdr that every linker uses. */
	ENCODING_U32 = 0x03,
	ENCODING_S32_FROM_HERE = 0x1b,
	ENCODING_S32_FROM_HEADER = 0x3b,
};

size_t image_read(const struct image *image, uint64_t addr, void *bytes, size_t size)
{
	ARRAY_FOR_EACH(segment, &image->segments) {
		uint64_t offset = addr - segment->p_vaddr;

		if (offset >= segment->p_filesz)
			continue;
		size = MIN(size, segment->p_filesz - offset);
		return file_read_at(image->fd, bytes, size, segment->p_offset + offset) ? size : 0;
	}
	return 0;
}

static void read_table(struct image *image, uint64_t addr)
{
	static const uint8_t expected[] = { 1, ENCODING_S32_FROM_HERE, ENCODING_U32,
					    ENCODING_S32_FROM_HEADER };
	struct {
		uint8_t form[4];
		uint32_t frames, count;
	} header;

	if (image_read(image, addr, &header, sizeof(header)) != sizeof(header) ||
	    memcmp(header.form, expected, sizeof(expected)) != 0 || header.count > MAX_FUNCTIONS)
		return;
	size_t entry_size = sizeof(*image->table.items);

	ARRAY_RESERVE(&image->table, header.count);
	image->table_base = addr;
	image->table.count = image_read(image, addr + sizeof(header), image->table.items,
					header.count * entry_size) /
			     entry_size;
}

static bool read_headers(struct image *image, uint16_t elf_machine)
{
	const Elf64_Ehdr *header = elf64_getehdr(image->elf);
	uint64_t table_addr = 0;
	GElf_Phdr segment;

	if (!header || header->e_machine != elf_machine)
		return false;
	for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD)
			ARRAY_PUSH(&image->segments, segment);
		else if (segment.p_type == PT_GNU_EH_FRAME)
			table_addr = segment.p_vaddr;
	}
	if (table_addr)
		read_table(image, table_addr);
	return true;
}

struct image *image_new(int fd, const struct instruction_set *set)
{
	struct image *image = xcalloc(1, sizeof(*image));

	elf_version(EV_CURRENT);
	image->fd = fd;
	image->elf = elf_begin(fd, ELF_C_READ, NULL);
	if (!read_headers(image, set->elf_machine)) {
		image_free(image);
		return NULL;
	}
	image->unwind =
		(struct unwind_tables){ image->elf, set,
					lseek(fd, 0, SEEK_END) > MAX_DEBUG_FRAME_FILE_BYTES };
	image->go = unwind_tables_go(&image->unwind);
	return image;
}

void image_free(struct image *image)
{
	if (!image)
		return;
	unwind_tables_fini(&image->unwind);
	elf_end(image->elf);
	close(image->fd);
	ARRAY_FREE(&image->segments);
	ARRAY_FREE(&image->table);
	free(image);
}

bool image_code_address(const struct image *image, uint64_t file_offset, uint64_t *addr)
{
	ARRAY_FOR_EACH(segment, &image->segments) {
		if ((segment->p_flags & PF_X) &&
		    file_offset - segment->p_offset < segment->p_filesz) {
			*addr = file_offset - segment->p_offset + segment->p_vaddr;
			return true;
		}
	}
	return false;
}

static const struct unwind_entry *find_entry(const struct image *image, uint64_t addr)
{
	size_t low = 0, high = image->table.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (image->table_base + image->table.items[middle].function <= addr)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &image->table.items[low - 1] : NULL;
}

uint64_t image_function_start(const struct image *image, uint64_t addr)
{
	const struct unwind_entry *entry = find_entry(image, addr);
	struct go_function go;

	if (go_table_function(image->go, addr, &go))
		return go.start;
	return entry ? image->table_base + entry->function : 0;
}

uint64_t image_function_end(const struct image *image, uint64_t start)
{
	const struct unwind_entry *entry = find_entry(image, start);
	uint64_t addr = entry ? image->table_base + entry->description : 0;
	struct unwind_description {
		uint32_t length, common_part;
		int32_t start;
		uint32_t size;
	} found;
	struct go_function go;

	if (go_table_function(image->go, start, &go))
		return go.end;
	if (!entry || image_read(image, addr, &found, sizeof(found)) != sizeof(found))
		return start;
	/* A start that agrees with the table shows that the fields have the usual encoding. */
	if (addr + offsetof(struct unwind_description, start) + found.start != start)
		return start;
	return start + found.size;
}
