// SPDX-License-Identifier: GPL-2.0-only
#include "ui/format/notes_text.h"

size_t notes_count(const struct notes *notes, enum note_level level)
{
	size_t count = 0;

	if (notes)
		ARRAY_FOR_EACH(note, &notes->list)
			count += note->level == level;
	return count;
}

void notes_draw(struct sheet *sheet, const struct notes *notes, enum note_level level)
{
	if (!notes_count(notes, level))
		return;
	sheet_end_row(sheet);
	ARRAY_FOR_EACH(note, &notes->list) {
		if (note->level != level)
			continue;
		if (level == NOTE_WARNING)
			sheet_add(sheet, STYLE_CAUTION, "Warning: ");
		else
			sheet_add(sheet, STYLE_STRONG, "Note: ");
		sheet_wrap(sheet, STYLE_PLAIN, note->text);
	}
}
