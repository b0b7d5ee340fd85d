// SPDX-License-Identifier: GPL-2.0-only
#include "ui/diff/diff_text.h"

#include "ui/c2c/words.h"
#include "ui/diff/diff_words.h"
#include "ui/format/notes_text.h"
#include "util/base/scoped.h"

enum {
	INDENT = 8,
	MAX_OF_A_KIND = 10,
};

static const struct {
	const char *label;
	enum style style;
} changes[] = {
	[CHANGE_NEW] = { "NEW", STYLE_BAD },	  [CHANGE_WORSE] = { "WORSE", STYLE_BAD },
	[CHANGE_FIXED] = { "FIXED", STYLE_GOOD }, [CHANGE_BETTER] = { "BETTER", STYLE_GOOD },
	[CHANGE_SAME] = { "SAME", STYLE_STRONG },
};

static const char *describe_share(const struct finding *side, struct arena *arena)
{
	if (!side)
		return "none";
	const char *share = words_share(arena, side->total->contended_share);

	return side->line_count > 1 ?
		       arena_printf(arena, "%s in %zu lines", share, side->line_count) :
		       share;
}

static void draw_headline(struct sheet *sheet, const struct diff_entry *entry, struct arena *arena)
{
	const struct finding *before = entry->before, *after = entry->after;

	sheet_left(sheet, changes[entry->change].style, changes[entry->change].label, INDENT);
	if (before)
		sheet_add(sheet, STYLE_PLAIN, verdict_words(before->total->verdict)->label);
	if (after && (!before || before->total->verdict != after->total->verdict))
		sheet_printf(sheet, STYLE_PLAIN, "%s%s", before ? " -> " : "",
			     verdict_words(after->total->verdict)->label);
	sheet_printf(sheet, STYLE_STRONG, "   %s -> %s", describe_share(before, arena),
		     describe_share(after, arena));
	if (entry->unproven)
		sheet_add(sheet, STYLE_CAUTION, "   too little evidence of a change");
	sheet_end_row(sheet);
}

static void draw_entry(struct sheet *sheet, struct diff_names *names, size_t position)
{
	const struct diff_entry *entry = &names->diff->entries[position];
	SCOPED(arena) arena = { 0 };
	struct entry_words words = diff_entry_words(names, position, &arena);

	sheet_end_row(sheet);
	draw_headline(sheet, entry, &arena);
	sheet_paragraph(sheet, INDENT, STYLE_DATA,
			words.members ? arena_printf(&arena, "%s: %s", words.data, words.members) :
					words.data);
	if (words.function)
		sheet_paragraph(
			sheet, INDENT, STYLE_PLAIN,
			arena_printf(&arena, "in %s%s%s",
				     words_short_name(&arena, words.function, sheet->width / 2),
				     words.srcline ? ", " : "",
				     words.srcline ? words.srcline : ""));
	if (words.advice && !entry->unproven)
		sheet_paragraph(sheet, INDENT, STYLE_PLAIN,
				arena_printf(&arena, "Fix: %s", words.advice));
}

void diff_print(const struct printer *printer, const struct diff *diff)
{
	SCOPED(diff_names) names = { diff, { diff->before }, { diff->after } };
	SCOPED(sheet) sheet = printer_sheet(printer);
	SCOPED(arena) arena = { 0 };
	size_t seen[CHANGE_COUNT] = { 0 }, left_out = 0;

	sheet_wrap(&sheet, STYLE_STRONG, arena_printf(&arena, "%s.", diff_overview(diff, &arena)));
	for (size_t i = 0; i < diff->entry_count; i++) {
		if (seen[diff->entries[i].change]++ < MAX_OF_A_KIND)
			draw_entry(&sheet, &names, i);
		else
			left_out++;
	}
	if (left_out) {
		sheet_end_row(&sheet);
		sheet_wrap(&sheet, STYLE_PLAIN,
			   arena_printf(&arena, "Not shown: %s. The other formats list them all.",
					words_count(&arena, left_out, "smaller finding")));
	}
	notes_draw(&sheet, diff->notes, NOTE_REMARK);
	printer_flush(printer, &sheet);
}
