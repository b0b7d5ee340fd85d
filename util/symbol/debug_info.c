// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/debug_info.h"

struct read_unit {
	uint64_t key; /* offset of the root entry */
	struct unit *unit;
};

static void warn_of_damage(const struct debug_info *info)
{
	notes_warn(info->notes,
		   "The debug information of %s is damaged or incomplete, so names may be missing.",
		   info->name);
}

static void read_aranges(struct debug_info *info)
{
	Dwarf_Aranges *ranges;
	size_t count;

	if (dwarf_getaranges(info->dwarf, &ranges, &count))
		return;
	for (size_t i = 0; i < count; i++) {
		Dwarf_Addr start;
		Dwarf_Word size;
		Dwarf_Off root;

		if (!dwarf_getarangeinfo(dwarf_onearange(ranges, i), &start, &size, &root) &&
		    start > 1)
			spans_add(&info->code, start, start + size, root);
	}
	spans_sort(&info->code);
}

struct debug_info *debug_info_new(const struct elf_file *file, const char *name,
				  struct notes *notes)
{
	struct debug_info *info = xcalloc(1, sizeof(*info));

	*info = (struct debug_info){ file, name, notes };
	info->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	if (!info->dwarf) {
		warn_of_damage(info);
		free(info);
		return NULL;
	}
	return info;
}

bool debug_info_attach(struct debug_info *info, const struct elf_file *shared)
{
	if (elf_file_section(shared, ".gnu_debugaltlink", NULL))
		return false;
	info->shared = dwarf_begin_elf(shared->elf, DWARF_C_READ, NULL);
	if (info->shared)
		dwarf_setalt(info->dwarf, info->shared);
	return info->shared;
}

struct cursor debug_info_bytes(const struct debug_info *info)
{
	struct cursor bytes = elf_file_section_bytes(info->file, ".debug_info");

	return bytes.left ? bytes : elf_file_section_bytes(info->file, ".zdebug_info");
}

/* libdw reads what there is of such a unit without a word. */
static bool is_cut_short(const struct debug_info *info, Dwarf_Die *root)
{
	Dwarf_Off next;

	return dwarf_nextcu(info->dwarf, dwarf_dieoffset(root) - dwarf_cuoffset(root), &next, NULL,
			    NULL, NULL, NULL) ||
	       next > debug_info_bytes(info).left;
}

const struct unit *debug_info_unit(struct debug_info *info, uint64_t offset)
{
	struct read_unit *entry = HASH_FIND(&info->units, struct read_unit, &offset);
	Dwarf_Die root;

	if (entry)
		return entry->unit;
	entry = HASH_INSERT(&info->units, struct read_unit, &offset);
	if (dwarf_offdie(info->dwarf, offset, &root))
		entry->unit = xcalloc(1, sizeof(*entry->unit));
	if (!entry->unit || !unit_init(entry->unit, &root) || is_cut_short(info, &root))
		warn_of_damage(info);
	return entry->unit;
}

/* clang writes no .debug_aranges, so ask each unit's root entry. */
static void complete_code(struct debug_info *info)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die root;
	int status;

	info->code.list.count = 0;
	while (!(status = dwarf_get_units(info->dwarf, unit, &unit, NULL, NULL, &root, NULL)))
		if (root.addr)
			spans_add_code(&info->code, &root, dwarf_dieoffset(&root));
	if (status < 0)
		warn_of_damage(info);
	spans_sort(&info->code);
	info->code_complete = true;
}

const struct unit *debug_info_unit_of_code(struct debug_info *info, uint64_t address)
{
	if (!info)
		return NULL;
	if (!info->code.list.count && !info->code_complete)
		read_aranges(info);
	if (!info->code_complete && !spans_find(&info->code, address))
		complete_code(info);
	const struct address_span *span = spans_find(&info->code, address);

	return span ? debug_info_unit(info, span->value) : NULL;
}

void debug_info_free(struct debug_info *info)
{
	if (!info)
		return;
	HASH_FOR_EACH(entry, &info->units, struct read_unit) {
		if (entry->unit)
			unit_fini(entry->unit);
		free(entry->unit);
	}
	hash_table_fini(&info->units);
	spans_fini(&info->code);
	spans_fini(&info->variables[0]);
	spans_fini(&info->variables[1]);
	dwarf_end(info->dwarf);
	dwarf_end(info->shared);
	free(info);
}
