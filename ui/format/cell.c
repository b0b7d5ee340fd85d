// SPDX-License-Identifier: GPL-2.0-only
#include "ui/format/cell.h"

#include <inttypes.h>
#include <string.h>

const char *cell_format(struct cell cell, struct arena *arena)
{
	switch (cell.type) {
	case CELL_TEXT:
		return cell.text ? cell.text : "-";
	case CELL_COUNT:
		return arena_printf(arena, "%" PRIu64, cell.number);
	case CELL_HEX:
		return arena_printf(arena, "0x%" PRIx64, cell.number);
	case CELL_SHARE:
		return arena_printf(arena, "%.2f%%", 100 * cell.share);
	case CELL_MEAN:
		return arena_printf(arena, "%.1f", cell.mean);
	default:
		return "-";
	}
}

int cell_compare(struct cell a, struct cell b)
{
	if (a.type != b.type || a.type == CELL_UNKNOWN)
		return COMPARE(a.type, b.type);
	if (a.type == CELL_TEXT)
		return strcmp(a.text ? a.text : "", b.text ? b.text : "");
	if (a.type == CELL_MEAN)
		return COMPARE(a.mean, b.mean);
	return a.type == CELL_SHARE ? COMPARE(a.share, b.share) : COMPARE(a.number, b.number);
}
