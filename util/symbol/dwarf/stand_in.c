// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/dwarf/stand_in.h"

struct unit_writer {
	struct stand_in *out;
	const struct elf_file *file;
	Dwarf_Die *real;
};

static void add_number(const struct unit_writer *writer, uint64_t value, size_t size)
{
	elf_file_store(writer->file, buffer_extend(&writer->out->entries, size), value, size);
}

/* The codes that we write take at most two bytes of LEB128. */
static void add_code(const struct unit_writer *writer, unsigned code)
{
	if (code >= 0x80)
		buffer_add_u8(&writer->out->abbreviations, code | 0x80);
	buffer_add_u8(&writer->out->abbreviations, code >= 0x80 ? code >> 7 : code);
}

static void add_attribute(const struct unit_writer *writer, unsigned attribute, unsigned form)
{
	add_code(writer, attribute);
	add_code(writer, form);
}

static void add_text(const struct unit_writer *writer, unsigned attribute, const char *text)
{
	if (!text)
		return;
	add_attribute(writer, attribute, DW_FORM_string);
	buffer_add(&writer->out->entries, text, strlen(text) + 1);
}

static void add_offset(const struct unit_writer *writer, unsigned attribute, uint64_t offset)
{
	add_attribute(writer, attribute, DW_FORM_sec_offset);
	add_number(writer, offset, 4);
}

static void copy_offset(const struct unit_writer *writer, unsigned attribute)
{
	Dwarf_Attribute found;
	Dwarf_Word offset;

	if (!dwarf_formudata(dwarf_attr(writer->real, attribute, &found), &offset))
		add_offset(writer, attribute, offset);
}

/* A unit's header and the start of its root entry. A skeleton has the @id of its split unit. */
static void begin_unit(const struct unit_writer *writer, unsigned version, const uint64_t *id)
{
	Dwarf_Attribute folder;

	add_number(writer, 0, 4);
	add_number(writer, version, 2);
	if (version >= 5) {
		add_number(writer, id ? DW_UT_skeleton : DW_UT_compile, 1);
		add_number(writer, writer->file->address_size, 1);
	}
	add_number(writer, 0, 4);
	if (version < 5)
		add_number(writer, writer->file->address_size, 1);
	else if (id)
		add_number(writer, *id, 8);
	add_number(writer, 1, 1);
	add_code(writer, 1);
	add_code(writer, version >= 5 && id ? DW_TAG_skeleton_unit : DW_TAG_compile_unit);
	add_code(writer, DW_CHILDREN_no);
	if (version < 5 && id) {
		add_attribute(writer, DW_AT_GNU_dwo_id, DW_FORM_data8);
		add_number(writer, *id, 8);
	}
	add_text(writer, DW_AT_comp_dir,
		 dwarf_formstring(dwarf_attr(writer->real, DW_AT_comp_dir, &folder)));
}

static bool finish_unit(const struct unit_writer *writer, struct cursor lines)
{
	struct stand_in *out = writer->out;

	buffer_add_zeros(&out->abbreviations, 3);
	elf_file_store(writer->file, out->entries.bytes, out->entries.size - 4, 4);
	struct elf_section sections[] = {
		{ ".debug_info", cursor_of(out->entries.bytes, out->entries.size, false) },
		{ ".debug_abbrev",
		  cursor_of(out->abbreviations.bytes, out->abbreviations.size, false) },
		{ ".debug_line", lines },
		{ ".debug_line_str" },
		{ ".debug_str" },
		{ ".debug_addr" },
		{ ".debug_ranges" },
		{ ".debug_rnglists" },
	};
	Dwarf_CU *unit;

	for (size_t i = 3; i < COUNT_OF(sections); i++)
		sections[i].bytes = elf_file_section_bytes(writer->file, sections[i].name);
	if (elf_file_assemble(&out->file, writer->file, sections, COUNT_OF(sections), NULL))
		out->dwarf = dwarf_begin_elf(out->file.elf, DWARF_C_READ, NULL);
	return out->dwarf &&
	       !dwarf_get_units(out->dwarf, NULL, &unit, NULL, NULL, &out->root, NULL);
}

bool stand_in_for_skeleton(struct stand_in *stand_in, const struct elf_file *file, Dwarf_Die *real,
			   const char *absolute_path)
{
	static const unsigned offsets[] = { DW_AT_stmt_list, DW_AT_addr_base, DW_AT_GNU_addr_base,
					    DW_AT_rnglists_base, DW_AT_GNU_ranges_base };
	struct unit_writer writer = { stand_in, file, real };
	Dwarf_Attribute found;
	Dwarf_Half version;
	Dwarf_Addr base;
	uint64_t id;

	if (dwarf_cu_info(real->cu, &version, NULL, NULL, NULL, &id, NULL, NULL))
		return false;
	begin_unit(&writer, version, &id);
	add_text(&writer, version >= 5 ? DW_AT_dwo_name : DW_AT_GNU_dwo_name, absolute_path);
	for (size_t i = 0; i < COUNT_OF(offsets); i++)
		copy_offset(&writer, offsets[i]);
	if (!dwarf_formaddr(dwarf_attr(real, DW_AT_low_pc, &found), &base)) {
		add_attribute(&writer, DW_AT_low_pc, DW_FORM_addr);
		add_number(&writer, base, file->address_size);
	}
	return finish_unit(&writer, elf_file_section_bytes(file, ".debug_line"));
}

bool stand_in_for_lines(struct stand_in *stand_in, const struct elf_file *file, Dwarf_Die *real)
{
	struct unit_writer writer = { stand_in, file, real };

	begin_unit(&writer, 4, NULL);
	add_offset(&writer, DW_AT_stmt_list, 0);
	return finish_unit(&writer, cursor_of(stand_in->lines.bytes, stand_in->lines.size, false));
}

void stand_in_fini(struct stand_in *stand_in)
{
	dwarf_end(stand_in->dwarf);
	elf_file_fini(&stand_in->file);
	buffer_fini(&stand_in->entries);
	buffer_fini(&stand_in->abbreviations);
	buffer_fini(&stand_in->lines);
	*stand_in = (struct stand_in){ 0 };
}
