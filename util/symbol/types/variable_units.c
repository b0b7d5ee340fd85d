// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/types/variable_units.h"

#include "util/base/scoped.h"

/* Takes an address from @in, and notes it under the unit that @homes has for @position. */
static void note_address(struct spans *found, const struct elf_file *image, struct cursor in,
			 const struct spans *homes, uint64_t position)
{
	uint64_t address = image->address_size == 4 ? cursor_u32(&in) : cursor_u64(&in);
	size_t after = spans_after(homes, position);

	if (after && homes->list.items)
		spans_add(found, address, address + 1, homes->list.items[after - 1].value);
}

/* A location in place is its length, an operator, the address, and for TLS one more operator. */
static void search_entries(struct debug_info *info, const struct elf_file *image, bool is_tls,
			   const struct spans *homes)
{
	uint8_t constant = image->address_size == 4 ? DW_OP_const4u : DW_OP_const8u;
	const uint8_t start[] = { 1 + image->address_size + is_tls,
				  is_tls ? constant : DW_OP_addr };
	struct cursor all = debug_info_bytes(info);
	const uint8_t *found;

	for (struct cursor in = all;
	     in.left && (found = memmem(in.next, in.left, start, sizeof(start)));) {
		cursor_bytes(&in, found - in.next + sizeof(start));
		note_address(&info->variables[is_tls], image, in, homes, found - all.next);
	}
}

/* clang and split DWARF keep each unit's addresses in a table. */
static void search_tables(struct debug_info *info, const struct elf_file *image, bool is_tls,
			  const struct spans *homes)
{
	struct cursor in = elf_file_section_bytes(info->file, ".debug_addr");

	for (uint64_t position = 0; in.left; position += image->address_size) {
		note_address(&info->variables[is_tls], image, in, homes, position);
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
		const struct unit *unit = debug_info_unit(info, spans[at - 1].value);
		Dwarf_Die *die = unit ? unit_find_variable(unit, variable) : NULL;

		if (die)
			return die;
	}
	return NULL;
}
