// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/pair_text.h"

#include "ui/c2c/words.h"
#include "util/base/scoped.h"

enum {
	MAX_LINES = 50
};

static void draw_function(struct sheet *sheet, const char *role, const char *name)
{
	sheet_add(sheet, STYLE_STRONG, role);
	sheet_wrap(sheet, STYLE_PLAIN, name ? name : "unknown");
}

static void draw_line(struct sheet *sheet, size_t position, struct line_names *names)
{
	const struct line_summary *line = &names->findings->lines[position];
	const struct verdict_words *verdict = verdict_words(line->verdict);
	SCOPED(arena) arena = { 0 };

	sheet_offer(sheet, position);
	sheet_printf(sheet, STYLE_PLAIN, "#%-6zu ", line->finding);
	sheet_left(sheet, verdict->style, verdict->label, 14);
	sheet_printf(sheet, STYLE_PLAIN, "%5s  ", words_share(&arena, line->contended_share));
	sheet_clip(sheet, STYLE_DATA,
		   words_short_name(&arena, line_names_data(names, position), sheet_room(sheet)),
		   sheet_room(sheet));
	sheet_end_row(sheet);
}

void pair_draw(struct sheet *sheet, const struct function_pair *pair, struct line_names *names)
{
	draw_function(sheet, "Writer: ", pair->writer);
	draw_function(sheet, "Other:  ", pair->reader);
	sheet_end_row(sheet);
	for (size_t i = 0; i < MIN(pair->line_count, MAX_LINES); i++)
		draw_line(sheet, pair->lines[i], names);
	if (pair->line_count > MAX_LINES) {
		sheet_printf(sheet, STYLE_FAINT, "and %zu more", pair->line_count - MAX_LINES);
		sheet_end_row(sheet);
	}
}
