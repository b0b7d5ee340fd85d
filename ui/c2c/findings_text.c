// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/findings_text.h"

#include "ui/c2c/words.h"
#include "ui/format/notes_text.h"
#include "util/base/scoped.h"

static void draw_rest(struct sheet *sheet, const struct findings *findings, size_t shown)
{
	SCOPED(arena) arena = { 0 };
	double share = 0;

	if (shown == findings->line_count)
		return;
	for (size_t i = shown; i < findings->line_count; i++)
		share += findings->lines[i].share;
	sheet_end_row(sheet);
	sheet_wrap(sheet, STYLE_PLAIN,
		   arena_printf(&arena,
				"Not shown: %s with %s of samples. Use --top N, --top all or "
				"--view lines.",
				words_count(&arena, findings->line_count - shown, "more line"),
				words_share(&arena, share)));
}

void findings_print(const struct printer *printer, const struct findings *findings, size_t top,
		    struct finding_extras extras)
{
	SCOPED(sheet) sheet = printer_sheet(printer);
	SCOPED(arena) arena = { 0 };
	size_t shown = MIN(top, findings->line_count);
	bool ranked = findings->line_count > 1 && findings->ranking;

	sheet_wrap(&sheet, STYLE_STRONG,
		   arena_printf(&arena, "%s%s%s.", words_overview(&arena, findings),
				ranked ? ", ranked by " : "", ranked ? findings->ranking : ""));
	if (!findings->line_count && findings->why_empty)
		sheet_wrap(&sheet, STYLE_PLAIN, findings->why_empty);
	for (size_t line = 0; line < shown; line++) {
		sheet_end_row(&sheet);
		finding_draw(&sheet, findings, line, extras);
		printer_flush(printer, &sheet);
	}
	draw_rest(&sheet, findings, shown);
	if (extras.callers && !findings->has_call_chains) {
		sheet_end_row(&sheet);
		sheet_wrap(&sheet, STYLE_PLAIN,
			   "The recording has no call chains: record with -g.");
	}
	notes_draw(&sheet, findings->notes, NOTE_REMARK);
	printer_flush(printer, &sheet);
}
