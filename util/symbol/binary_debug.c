// SPDX-License-Identifier: GPL-2.0-only
/* A binary's debug information, wherever it is kept. */
#include "util/symbol/binary.h"

#include <elfutils/libdwelf.h>

#include "util/symbol/debug_info.h"

const struct elf_file *binary_debug_file(struct binary *binary)
{
	struct file_search search = { binary->search.symfs, binary->search.path,
				      binary->image.build_id };

	if (!binary->debug_file_sought && binary->image.elf)
		locate_debug_file(&search, binary->pid, &binary->image, &binary->debug_file);
	binary->debug_file_sought = true;
	return &binary->debug_file;
}

/* Left to itself, libdw would open whatever the link names, a FIFO included. */
static bool attach_shared_file(struct binary *binary, const struct elf_file *user)
{
	struct file_search search = { binary->search.symfs };
	const void *id;
	ssize_t size = dwelf_dwarf_gnu_debugaltlink(binary->debug_info->dwarf, &search.path, &id);

	if (size <= 0)
		return size == 0;
	search.id = build_id_of(id, size);
	if (locate_shared_debug_file(&search, user, &binary->shared_debug_file) &&
	    debug_info_attach(binary->debug_info, &binary->shared_debug_file))
		return true;
	notes_warn(
		binary->context->notes,
		"The debug information of %s needs the dwz file %s, which is missing or of another build.",
		binary->search.path, search.path);
	return false;
}

static void read_debug_info(struct binary *binary)
{
	const struct elf_file *file =
		elf_file_has_dwarf(&binary->image) ? &binary->image : binary_debug_file(binary);

	if (!elf_file_has_dwarf(file)) {
		if (elf_file_section(&binary->image, ".symtab", NULL))
			notes_remark(
				binary->context->notes,
				"%s has no debug information. Build it with -g for source lines and member names.",
				binary->search.path);
		return;
	}
	binary->debug_info = debug_info_new(file, binary->search.path, binary->context->notes);
	if (binary->debug_info && !attach_shared_file(binary, file)) {
		debug_info_free(binary->debug_info);
		binary->debug_info = NULL;
	}
}

struct debug_info *binary_debug_info(struct binary *binary)
{
	if (!binary->debug_info_read && binary_usable(binary))
		read_debug_info(binary);
	binary->debug_info_read = true;
	return binary->debug_info;
}
