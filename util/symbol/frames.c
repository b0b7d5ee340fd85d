// SPDX-License-Identifier: GPL-2.0-only
#include "util/symbol/frames.h"

#include "util/symbol/dwarf/debug_info.h"

const char *binary_name_of(struct binary *binary, Dwarf_Die *die)
{
	const char *linked = die_linkage_name(die);

	if (linked && linked[0] == '_' && (linked[1] == 'Z' || linked[1] == 'R'))
		return binary_shown_name(binary, linked);
	return die_text(die, DW_AT_name);
}

static const char *full_path(struct binary *binary, const struct compile_unit *unit,
			     const char *path)
{
	const char *folder = unit_folder(unit);

	if (!path || path[0] == '/' || !folder || folder[0] != '/')
		return path;
	return arena_printf(&binary->context->arena, "%s/%s", folder, path);
}

static struct source_frame position_of(const struct compile_unit *unit, uint64_t address)
{
	Dwarf_Die lines = unit->lines;
	Dwarf_Line *row = dwarf_getsrc_die(&lines, address);
	int line;

	if (!row || dwarf_lineno(row, &line) || line <= 0)
		return (struct source_frame){ 0 };
	return (struct source_frame){ .path = dwarf_linesrc(row, NULL, NULL), .line = line };
}

struct frames frames_at(struct binary *binary, uint64_t address)
{
	const struct compile_unit *unit =
		debug_info_unit_of_code(binary_debug_info(binary), address);
	Dwarf_Die functions[DIE_MAX_DEPTH];

	if (!unit)
		return (struct frames){ 0 };
	size_t depth = unit_functions_at(unit, address, functions), count = MAX(depth, 1);
	struct source_frame *frames =
		ARENA_NEW(&binary->context->arena, struct source_frame, count);
	struct source_frame position = position_of(unit, address);

	for (size_t i = 0; i < count; i++) {
		frames[i].path = full_path(binary, unit, position.path);
		frames[i].line = position.line;
		if (!depth)
			break;
		Dwarf_Die *function = &functions[depth - 1 - i];

		frames[i].function = binary_name_of(binary, function);
		frames[i].declared_in =
			full_path(binary, unit, die_file(function, DW_AT_decl_file));
		position.path = die_file(function, DW_AT_call_file);
		position.line = die_number(function, DW_AT_call_line, 0);
	}
	return (struct frames){ frames, depth || frames->path ? count : 0 };
}
