// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/symbol_file.h"

#include "util/symbol/binary.h"

struct symbol_file {
	struct binary_context context;
	struct notes unheard;
	struct binary *binary;
};

struct symbol_file *symbol_file_open(const char *path)
{
	struct symbol_file *file = xcalloc(1, sizeof(*file));

	file->context = (struct binary_context){ .options.symfs = "", .notes = &file->unheard };
	file->binary = binary_new(&file->context, arena_strdup(&file->context.arena, path),
				  &(struct build_id){ 0 }, -1);
	elf_file_open(&file->binary->image, path);
	/* A recording must not wait for a download. */
	file->binary->debug_file_sought = true;
	return file;
}

const char *symbol_file_function(struct symbol_file *file, uint64_t file_offset)
{
	struct symbol found;

	ARRAY_FOR_EACH(segment, &file->binary->image.segments) {
		uint64_t skipped = file_offset - segment->p_offset;

		if (segment->p_type == PT_LOAD && skipped < segment->p_filesz &&
		    binary_find_symbol(file->binary, segment->p_vaddr + skipped, &found))
			return found.name;
	}
	return NULL;
}

void symbol_file_close(struct symbol_file *file)
{
	if (!file)
		return;
	binary_free(file->binary);
	arena_fini(&file->context.arena);
	notes_fini(&file->unheard);
	free(file);
}
