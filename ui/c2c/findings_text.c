// SPDX-License-Identifier: GPL-2.0-only
#include "ui/c2c/findings_text.h"

#include "ui/c2c/queries.h"
#include "ui/c2c/words.h"
#include "ui/format/notes_text.h"
#include "util/base/scoped.h"

static void draw_rest(struct sheet *sheet, const struct findings *findings, size_t shown)
{
	SCOPED(arena) arena = { 0 };
	double share = 0;

	if (shown == findings->list_count)
		return;
	for (size_t i = shown; i < findings->list_count; i++)
		share += summary_share(findings->list[i].total);
	sheet_end_row(sheet);
	sheet_wrap(sheet, STYLE_PLAIN,
		   arena_printf(&arena,
				"Not shown: %s with %s of samples. Use --top N, --top all or "
				"--view lines.",
				words_count(&arena, findings->list_count - shown,
					    findings->list_count > findings->finding_count ?
						    "more line" :
						    "more finding"),
				words_share(&arena, share)));
}

static void draw_paragraph(struct sheet *sheet, enum style style, const char *text)
{
	if (!text)
		return;
	sheet_end_row(sheet);
	sheet_wrap(sheet, style, text);
}

void findings_print(const struct printer *printer, const struct findings *findings, size_t top,
		    struct finding_extras extras)
{
	SCOPED(sheet) sheet = printer_sheet(printer);
	SCOPED(arena) arena = { 0 };
	size_t shown = MIN(top, findings->list_count);
	bool ranked = findings->finding_count > 1 && findings->ranking;

	sheet_wrap(&sheet, STYLE_STRONG,
		   arena_printf(&arena, "%s%s%s.", words_overview(&arena, findings),
				ranked ? ", ranked by " : "", ranked ? findings->ranking : ""));
	if (!findings->finding_count)
		sheet_wrap(&sheet, STYLE_PLAIN,
			   findings->doubts ? findings->why_inconclusive : findings->why_empty);
	for (size_t i = 0; i < shown; i++) {
		sheet_end_row(&sheet);
		finding_draw(&sheet, findings, findings->list[i].lines[0], extras);
		printer_flush(printer, &sheet);
	}
	draw_rest(&sheet, findings, shown);
	draw_paragraph(&sheet, STYLE_PLAIN, words_other_lines(&arena, findings));
	if (findings->finding_count && findings->doubts)
		draw_paragraph(
			&sheet, STYLE_CAUTION,
			arena_printf(&arena, "There may be more. %s", findings->why_inconclusive));
	if (extras.callers && !findings->has_call_chains)
		draw_paragraph(&sheet, STYLE_PLAIN,
			       "The recording has no call chains: record with -g.");
	notes_draw(&sheet, findings->notes, NOTE_REMARK);
	printer_flush(printer, &sheet);
}
