// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/excerpt_text.h"

#include <inttypes.h>

#include "util/base/scoped.h"

enum {
	SAMPLES_WIDTH = 7,
};

static const char *position_of(const struct excerpt_row *row, enum excerpt_kind kind,
			       struct arena *arena)
{
	return arena_printf(arena, kind == EXCERPT_SOURCE ? "%5" PRIu64 : "%8" PRIx64,
			    row->position);
}

void excerpt_draw(struct sheet *sheet, const struct excerpt *excerpt, enum excerpt_kind kind)
{
	SCOPED(arena) arena = { 0 };

	sheet_add(sheet, STYLE_STRONG, excerpt->row_count ? "Samples  " : "");
	sheet_add(sheet, STYLE_STRONG, kind == EXCERPT_SOURCE ? "Source: " : "Instructions: ");
	sheet_wrap(sheet, STYLE_PLAIN, excerpt->title ? excerpt->title : "not available");
	for (size_t i = 0; i < excerpt->row_count; i++) {
		const struct excerpt_row *row = &excerpt->rows[i];

		if (row->is_access)
			sheet_offer(sheet, kind);
		if (row->samples)
			sheet_printf(sheet, STYLE_BAD, "%*" PRIu64, SAMPLES_WIDTH, row->samples);
		sheet_pad(sheet, SAMPLES_WIDTH);
		sheet_printf(sheet, STYLE_FAINT, " %s ", position_of(row, kind, &arena));
		sheet_add(sheet, row->is_access ? STYLE_BAD : STYLE_FAINT,
			  row->is_access ? "▸ " : "│ ");
		sheet_add(sheet, row->is_access ? STYLE_STRONG : STYLE_PLAIN, row->text);
		sheet_end_row(sheet);
	}
}
