// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/dwarf/debug_info.h"

#include <elfutils/libdwfl.h>

#include "util/base/scoped.h"
#include "util/symbol/dwarf/discarded_lines.h"

enum {
	COMPRESSION_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which older headers lack */
	SEARCH_WINDOW_BYTES = 8 << 20,
};

struct read_unit {
	uint64_t key; /* offset of the root entry */
	struct compile_unit *unit;
};

static void warn_of_damage(struct debug_info *info)
{
	info->is_faulty = true;
	notes_warn(info->notes,
		   "The debug information of %s is damaged or incomplete, so names may be missing.",
		   info->name);
}

static void warn_of_unsupported(struct debug_info *info, const char *what, unsigned number)
{
	info->is_faulty = true;
	notes_warn(
		info->notes,
		"The debug information of %s uses %s %#x, which is unsupported by elfutils %s, so names may be missing. Build it with -gdwarf-4, or use a newer elfutils.",
		info->name, what, number, dwfl_version(NULL));
}

/* A number that a later standard or a vendor may have given a form, unlike most damage. */
static bool is_newer_form(unsigned form)
{
	bool is_gnu = form == DW_FORM_GNU_addr_index || form == DW_FORM_GNU_str_index ||
		      form == DW_FORM_GNU_ref_alt || form == DW_FORM_GNU_strp_alt;

	return (form > DW_FORM_addrx4 && form < 0x40) ||
	       (form >= 0x1f00 && form < 0x3000 && !is_gnu);
}

/* The first form in the unit of @root that is newer than libdw, or 0. */
static unsigned unknown_form(Dwarf_Die *root)
{
	Dwarf_Abbrev *abbreviation;
	unsigned form;
	size_t size;

	for (Dwarf_Off offset = 0; (abbreviation = dwarf_getabbrev(root, offset, &size)) &&
				   abbreviation != DWARF_END_ABBREV;
	     offset += size)
		for (size_t i = 0; !dwarf_getabbrevattr(abbreviation, i, NULL, &form, NULL); i++)
			if (is_newer_form(form))
				return form;
	return 0;
}

/* libdw reports what it does not know as invalid. */
static void warn_of_unit(struct debug_info *info, Dwarf_Die *root)
{
	Dwarf_Half version = 0;
	unsigned form = root->addr ? unknown_form(root) : 0;

	if (root->cu)
		dwarf_cu_info(root->cu, &version, NULL, NULL, NULL, NULL, NULL, NULL);
	if (version == 6)
		warn_of_unsupported(info, "DWARF version", version);
	else if (form)
		warn_of_unsupported(info, "the DWARF form", form);
	else
		warn_of_damage(info);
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

/* libdw goes on without a section that it cannot unpack. */
static bool is_unreadable(const struct elf_file *file, const char *name)
{
	GElf_Shdr header;

	return elf_file_section(file, name, &header) && header.sh_flags & SHF_COMPRESSED;
}

struct debug_info *debug_info_new(const struct elf_file *file, const char *name, const char *symfs,
				  struct notes *notes)
{
	struct debug_info *info = xcalloc(1, sizeof(*info));

	elf_file_code_range(file, &info->code_start, &info->code_end);
	if (unpacked_init(&info->unpacked, file))
		file = &info->unpacked.file;
	info->file = file;
	info->name = name;
	info->notes = notes;
	info->split_units = (struct split_units){ file, symfs, name };
	info->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
	if (!info->dwarf || is_unreadable(file, ".debug_info") ||
	    is_unreadable(file, ".debug_str")) {
		GElf_Chdr packing;

		if (gelf_getchdr(elf_file_section(file, ".debug_info", NULL), &packing) &&
		    packing.ch_type == COMPRESSION_ZSTD)
			notes_warn(
				notes,
				"The debug information of %s is compressed with zstd, which is unsupported by elfutils %s. Unpack it with 'objcopy --decompress-debug-sections', or build it with -gz=zlib.",
				name, dwfl_version(NULL));
		else
			warn_of_damage(info);
		debug_info_free(info);
		return NULL;
	}
	return info;
}

bool debug_info_attach(struct debug_info *info, const struct elf_file *shared)
{
	if (elf_file_section(shared, ".gnu_debugaltlink", NULL))
		return false;
	/* libdw refuses a file that has only strings, and never looks at these frames. */
	if (!elf_file_has_dwarf(shared)) {
		const struct elf_section sections[] = {
			{ ".debug_str", elf_file_section_bytes(shared, ".debug_str") },
			{ ".debug_frame", cursor_of("\0\0\0", 4, false) }
		};

		if (elf_file_assemble(&info->shared_strings, shared, sections, COUNT_OF(sections),
				      NULL))
			shared = &info->shared_strings;
	}
	info->shared = dwarf_begin_elf(shared->elf, DWARF_C_READ, NULL);
	if (info->shared)
		dwarf_setalt(info->dwarf, info->shared);
	return info->shared;
}

/* libdw reads a unit that the end of the section cuts off, and reports no error. */
static bool is_cut_short(const struct debug_info *info, Dwarf_Die *root)
{
	Dwarf_Off next;

	return dwarf_nextcu(info->dwarf, dwarf_dieoffset(root) - dwarf_cuoffset(root), &next, NULL,
			    NULL, NULL, NULL) ||
	       next > elf_file_section_bytes(info->file, ".debug_info").left;
}

static void choose_lines(const struct debug_info *info, struct compile_unit *unit)
{
	struct stand_in *stand_in = &unit->lines_stand_in;
	Dwarf_Attribute table;
	Dwarf_Word offset;

	unit->lines = unit->skeleton;
	if (!dwarf_formudata(dwarf_attr(&unit->skeleton, DW_AT_stmt_list, &table), &offset) &&
	    discarded_lines_remove(info->file, offset, info->code_start, info->code_end,
				   &stand_in->lines) &&
	    stand_in_for_lines(stand_in, info->file, &unit->skeleton))
		unit->lines = stand_in->root;
}

static struct compile_unit *read_unit(struct debug_info *info, Dwarf_Die *root)
{
	struct compile_unit *unit = xcalloc(1, sizeof(*unit));
	const char *split_name = split_unit_name(root);

	unit->root = unit->skeleton = *root;
	choose_lines(info, unit);
	if (split_name &&
	    !split_units_open(&info->split_units, root, &unit->split_stand_in, &unit->root)) {
		unit->root = *root;
		notes_warn(
			info->notes,
			"The debug information of %s is split off into .dwo files that are missing or of another build, so names are missing. Put them, or the package %s.dwp, beside the binary.",
			info->name, basename(info->name));
	} else if (!unit_index(unit) || is_cut_short(info, root)) {
		warn_of_unit(info, &unit->root);
	} else {
		unit->is_lines_only = !unit->has_types;
	}
	return unit;
}

const struct compile_unit *debug_info_unit(struct debug_info *info, uint64_t offset)
{
	struct read_unit *entry = HASH_FIND(&info->units, struct read_unit, &offset);
	Dwarf_Die root;

	if (entry)
		return entry->unit;
	entry = HASH_INSERT(&info->units, struct read_unit, &offset);
	if (dwarf_offdie(info->dwarf, offset, &root))
		entry->unit = read_unit(info, &root);
	else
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
		if (!root.addr || !spans_add_code(&info->code, &root, dwarf_dieoffset(&root)))
			warn_of_unit(info, &root);
	if (status < 0)
		warn_of_damage(info);
	spans_sort(&info->code);
	info->code_complete = true;
}

const struct compile_unit *debug_info_unit_of_code(struct debug_info *info, uint64_t address)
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

/*
 * Finding the unit that defines a variable. DWARF has no index by address, and parsing every unit
 * of a large program takes many seconds. So the raw bytes are searched for addresses, once, and
 * only the units in which the wanted one occurs are parsed. A variable at 0x4040 has the location
 * 09 03 40 40 00 00 00 00 00 00: a length, DW_OP_addr and the address. Bytes that look so by chance
 * cost only the time to parse their unit.
 */

/* Reads an address from @in, and files it under the unit whose span in @units has @position. */
static void note_address(struct spans *found, const struct elf_file *image, struct cursor in,
			 const struct spans *units, uint64_t position)
{
	uint64_t address = image->address_size == 4 ? cursor_u32(&in) : cursor_u64(&in);
	size_t after = spans_after(units, position);

	if (after && units->list.items)
		spans_add(found, address, address + 1, units->list.items[after - 1].value);
}

/* A location in place is its length, an operator, the address, and for TLS one more operator. */
static void search_entries(struct debug_info *info, const struct elf_file *image, bool is_tls,
			   const struct spans *units)
{
	uint8_t constant = image->address_size == 4 ? DW_OP_const4u : DW_OP_const8u;
	const uint8_t start[] = { 1 + image->address_size + is_tls,
				  is_tls ? constant : DW_OP_addr };
	struct cursor all = elf_file_section_bytes(info->file, ".debug_info");

	for (size_t from = 0; from < all.left; from += SEARCH_WINDOW_BYTES) {
		struct cursor window = cursor_of(all.next + from,
						 MIN(all.left - from, SEARCH_WINDOW_BYTES), false);
		const uint8_t *end = window.next + window.left;

		for (const uint8_t *at = window.next; (at = memchr(at, start[0], end - at)); at++) {
			struct cursor in =
				cursor_of(at + 1, all.next + all.left - at - 1, all.swapped);

			if (cursor_u8(&in) == start[1])
				note_address(&info->variables[is_tls], image, in, units,
					     at - all.next);
		}
		elf_file_release(info->file, window);
	}
}

/* clang and split DWARF keep each unit's addresses in a table. */
static void search_tables(struct debug_info *info, const struct elf_file *image, bool is_tls,
			  const struct spans *units)
{
	struct cursor in = elf_file_section_bytes(info->file, ".debug_addr");

	for (uint64_t position = 0; in.left; position += image->address_size) {
		note_address(&info->variables[is_tls], image, in, units, position);
		cursor_bytes(&in, image->address_size);
	}
}

static void add_table(struct spans *tables, Dwarf_Die *root)
{
	Dwarf_Attribute base;
	Dwarf_Word offset;

	if ((dwarf_attr(root, DW_AT_addr_base, &base) ||
	     dwarf_attr(root, DW_AT_GNU_addr_base, &base)) &&
	    !dwarf_formudata(&base, &offset))
		spans_add(tables, offset, offset, dwarf_dieoffset(root));
}

static void search_addresses(struct debug_info *info, const struct elf_file *image, bool is_tls)
{
	bool has_tables = elf_file_section(info->file, ".debug_addr", NULL);
	SCOPED(spans) entries = { 0 };
	SCOPED(spans) tables = { 0 };
	Dwarf_Off next;
	Dwarf_Die root;
	size_t header_size;

	for (Dwarf_Off offset = 0;
	     !dwarf_nextcu(info->dwarf, offset, &next, &header_size, NULL, NULL, NULL) &&
	     next > offset;
	     offset = next) {
		spans_add(&entries, offset, next, offset + header_size);
		if (has_tables && dwarf_offdie(info->dwarf, offset + header_size, &root))
			add_table(&tables, &root);
	}
	spans_sort(&tables);
	search_entries(info, image, is_tls, &entries);
	search_tables(info, image, is_tls, &tables);
	spans_sort(&info->variables[is_tls]);
	info->variables_searched[is_tls] = true;
}

Dwarf_Die *debug_info_variable(struct debug_info *info, const struct elf_file *image,
			       const struct linked_variable *variable)
{
	bool is_tls = variable->is_tls;
	uint64_t address = variable->address;

	if (!info->variables_searched[is_tls])
		search_addresses(info, image, is_tls);
	const struct address_span *spans = info->variables[is_tls].list.items;

	for (size_t at = spans_after(&info->variables[is_tls], address);
	     at && spans[at - 1].start == address; at--) {
		const struct compile_unit *unit = debug_info_unit(info, spans[at - 1].value);
		Dwarf_Die *die = unit ? unit_find_variable(unit, variable) : NULL;

		if (die)
			return die;
	}
	return NULL;
}

struct declaration_site debug_info_declaration(struct debug_info *info, Dwarf_Die *die,
					       struct arena *arena)
{
	struct declaration_site site = { .built_ns = info->file->modified * INT64_C(1000000000) +
						     info->file->modified_ns };
	Dwarf_Die root;

	/* The file may be given by the declaration that @die completes, in another unit. */
	if (!die_unit_of(die, DW_AT_decl_file, &root))
		return site;
	site.producer = die_text(&root, DW_AT_producer);
	site.line = die_number(die, DW_AT_decl_line, 0);
	site.column = die_number(die, DW_AT_decl_column, 0);
	site.path = site.line ? die_file(die, DW_AT_decl_file) : NULL;
	const char *folder =
		site.path && site.path[0] != '/' ? die_text(&root, DW_AT_comp_dir) : NULL;

	if (folder && folder[0] == '/')
		site.path = arena_printf(arena, "%s/%s", folder, site.path);
	return site;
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
	elf_file_fini(&info->shared_strings);
	split_units_fini(&info->split_units);
	unpacked_fini(&info->unpacked);
	free(info);
}
