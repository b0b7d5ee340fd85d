// SPDX-License-Identifier: GPL-2.0-only
/*
 * libdw 0.188 reads .dwo files but not packages. A package holds the sections of many .dwo files
 * end to end, with one merged section of strings, and an index that gives each unit's slice of each
 * section (DWARF 5, section 7.3.5). So a unit's slices are made into a .dwo file again, in memory.
 */
#include "util/symbol/dwarf/split_units.h"

#include <libgen.h>

#include "util/base/scoped.h"

enum {
	/* The index's numbers for sections. */
	COLUMN_INFO = 1,
	COLUMN_STRING_OFFSETS = 6,
	MAX_COLUMNS = 9,
};

/* The first is for version 2 of the index, GNU's for DWARF 4. */
static const char *const column_sections[MAX_COLUMNS][2] = {
	[COLUMN_INFO] = { ".debug_info.dwo", ".debug_info.dwo" },
	[3] = { ".debug_abbrev.dwo", ".debug_abbrev.dwo" },
	[4] = { ".debug_line.dwo", ".debug_line.dwo" },
	[5] = { ".debug_loc.dwo", ".debug_loclists.dwo" },
	[COLUMN_STRING_OFFSETS] = { ".debug_str_offsets.dwo", ".debug_str_offsets.dwo" },
	[8] = { NULL, ".debug_rnglists.dwo" },
};

struct package_unit {
	bool is_dwarf_5;
	struct cursor slices[MAX_COLUMNS];
};

const char *split_unit_name(Dwarf_Die *skeleton)
{
	Dwarf_Attribute found;

	if (dwarf_attr(skeleton, DW_AT_dwo_name, &found) ||
	    dwarf_attr(skeleton, DW_AT_GNU_dwo_name, &found))
		return dwarf_formstring(&found);
	return NULL;
}

/* libdw checks that the file has the wanted unit. */
static bool link_unit(const struct split_units *units, Dwarf_Die *skeleton, const char *path,
		      struct stand_in *stand_in, Dwarf_Die *root)
{
	if (stand_in_for_skeleton(stand_in, units->file, skeleton, path) &&
	    !dwarf_cu_info(stand_in->root.cu, NULL, NULL, NULL, root, NULL, NULL, NULL) &&
	    root->addr)
		return true;
	stand_in_fini(stand_in);
	return false;
}

/* The row of the unit @id in the index's tables, from 1; or 0. Steps over the hash table. */
static uint32_t find_row(struct cursor *index, uint32_t slot_count, uint64_t id)
{
	struct cursor ids = cursor_take(index, slot_count, 8),
		      rows = cursor_take(index, slot_count, 4);

	while (rows.left) {
		uint32_t row = cursor_u32(&rows);

		if (cursor_u64(&ids) == id && row)
			return row;
	}
	return 0;
}

static bool find_slices(const struct elf_file *package, uint64_t id, struct package_unit *unit)
{
	struct cursor index = elf_file_section_bytes(package, ".debug_cu_index");

	unit->is_dwarf_5 = cursor_u32(&index) != 2;
	uint32_t column_count = cursor_u32(&index), unit_count = cursor_u32(&index);
	uint32_t row = find_row(&index, cursor_u32(&index), id);
	uint64_t row_size = UINT64_C(4) * column_count;
	struct cursor columns = cursor_take(&index, 1, row_size);
	struct cursor offsets = cursor_take(&index, unit_count, row_size),
		      sizes = cursor_take(&index, unit_count, row_size);

	if (!row || row > unit_count || index.overran)
		return false;
	cursor_take(&offsets, row - 1, row_size);
	cursor_take(&sizes, row - 1, row_size);
	while (columns.left) {
		uint32_t column = cursor_u32(&columns), offset = cursor_u32(&offsets),
			 size = cursor_u32(&sizes);
		const char *name =
			column < MAX_COLUMNS ? column_sections[column][unit->is_dwarf_5] : NULL;

		if (!name)
			continue;
		struct cursor section = elf_file_section_bytes(package, name);

		cursor_bytes(&section, offset);
		unit->slices[column] = cursor_take(&section, size, 1);
	}
	return unit->slices[COLUMN_INFO].left;
}

/* Copies the strings that @unit uses, since all of them may be a gigabyte. */
static void extract_strings(const struct elf_file *package, const struct package_unit *unit,
			    struct buffer *offsets, struct buffer *strings)
{
	struct cursor in = unit->slices[COLUMN_STRING_OFFSETS];
	struct cursor all = elf_file_section_bytes(package, ".debug_str.dwo");
	struct cursor header = cursor_take(&in, unit->is_dwarf_5, 8);

	if (header.left)
		buffer_add(offsets, header.next, header.left);
	/* A unit names each string once, but the tail of one may be another. */
	while (in.left && strings->size <= 4 * all.left) {
		struct cursor at = all;

		cursor_bytes(&at, cursor_u32(&in));
		const char *text = cursor_string(&at);

		elf_file_store(package, buffer_extend(offsets, 4), strings->size, 4);
		buffer_add(strings, text, strlen(text) + 1);
	}
}

/* A descriptor of the .dwo file for the unit @id, or -1. */
static int extract_unit(const struct elf_file *package, uint64_t id)
{
	struct package_unit unit = { 0 };
	SCOPED(buffer) offsets = { 0 };
	SCOPED(buffer) strings = { 0 };
	SCOPED(elf_file) file = { 0 };
	struct elf_section sections[MAX_COLUMNS + 1];
	size_t count = 0;
	int fd = -1;

	if (!find_slices(package, id, &unit))
		return -1;
	extract_strings(package, &unit, &offsets, &strings);
	unit.slices[COLUMN_STRING_OFFSETS] = cursor_of(offsets.bytes, offsets.size, false);
	for (size_t i = 0; i < MAX_COLUMNS; i++)
		if (unit.slices[i].left)
			sections[count++] =
				(struct elf_section){ column_sections[i][unit.is_dwarf_5],
						      unit.slices[i] };
	sections[count++] = (struct elf_section){ ".debug_str.dwo",
						  cursor_of(strings.bytes, strings.size, false) };
	elf_file_assemble(&file, package, sections, count, &fd);
	return fd;
}

static void open_package(struct split_units *units)
{
	SCOPED_FREE char *beside_binary = xasprintf("%s%s.dwp", units->symfs, units->binary_path);
	SCOPED_FREE char *beside_dwarf = xasprintf("%s.dwp", units->file->path);
	SCOPED_FREE char *installed =
		xasprintf("%s/usr/lib/debug%s.dwp", units->symfs, units->binary_path);

	units->package_sought = true;
	if (!elf_file_open(&units->package, beside_binary) &&
	    !elf_file_open(&units->package, beside_dwarf))
		elf_file_open(&units->package, installed);
}

static bool open_in_package(struct split_units *units, Dwarf_Die *skeleton,
			    struct stand_in *stand_in, Dwarf_Die *root)
{
	uint64_t id;

	if (!units->package_sought)
		open_package(units);
	if (!units->package.elf ||
	    dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL))
		return false;
	SCOPED_CLOSE int fd = extract_unit(&units->package, id);
	SCOPED_FREE char *path = xasprintf("/proc/self/fd/%d", fd);

	return fd >= 0 && link_unit(units, skeleton, path, stand_in, root);
}

/* Without the check, libdw would wait for ever on a FIFO. */
static bool open_file(struct split_units *units, Dwarf_Die *skeleton, const char *path,
		      struct stand_in *stand_in, Dwarf_Die *root)
{
	SCOPED_FREE char *real = realpath(path, NULL);
	SCOPED(elf_file) check = { 0 };

	return real && elf_file_open(&check, real) &&
	       link_unit(units, skeleton, real, stand_in, root);
}

bool split_units_open(struct split_units *units, Dwarf_Die *skeleton, struct stand_in *stand_in,
		      Dwarf_Die *root)
{
	Dwarf_Attribute found;
	const char *name = split_unit_name(skeleton),
		   *folder = dwarf_formstring(dwarf_attr(skeleton, DW_AT_comp_dir, &found));
	SCOPED_FREE char *written =
		folder && name[0] != '/' ? xasprintf("%s/%s", folder, name) : xstrdup(name);
	SCOPED_FREE char *binary = xasprintf("%s%s", units->symfs, units->binary_path);
	const char *slash = strrchr(name, '/');
	SCOPED_FREE char *home = xstrdup(dirname(binary));
	SCOPED_FREE char *under_symfs = xasprintf("%s/%s", units->symfs, written);
	SCOPED_FREE char *by_name = xasprintf("%s/%s", home, name);
	SCOPED_FREE char *by_base_name = xasprintf("%s/%s", home, slash ? slash + 1 : name);
	const char *const paths[] = { under_symfs, written, by_name, by_base_name };

	if (open_in_package(units, skeleton, stand_in, root))
		return true;
	for (size_t i = 0; i < COUNT_OF(paths); i++)
		if (open_file(units, skeleton, paths[i], stand_in, root))
			return true;
	/* A relative path starts at the top of the build, which is the binary's folder or above it.
	 */
	for (char *end = home + strlen(home); written[0] != '/' && end; end = strrchr(home, '/')) {
		*end = '\0';
		SCOPED_FREE char *path = xasprintf("%s/%s", home, written);

		if (open_file(units, skeleton, path, stand_in, root))
			return true;
	}
	return false;
}

void split_units_fini(struct split_units *units)
{
	elf_file_fini(&units->package);
}
