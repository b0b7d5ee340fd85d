// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/notes.h"

#include <string.h>

/* Nobody reads more, and a damaged file could otherwise give one for each record. */
enum {
	MAX_NOTES = 200
};

static bool has_text(const struct notes *notes, const char *text)
{
	ARRAY_FOR_EACH(note, &notes->list)
		if (!strcmp(note->text, text))
			return true;
	return false;
}

static void insert(struct notes *notes, struct note note)
{
	size_t at = notes->list.count;

	ARRAY_PUSH(&notes->list, note);
	for (struct note *items = notes->list.items;
	     notes->sorting && at > notes->sorted_from && strcmp(items[at - 1].text, note.text) > 0;
	     at--) {
		items[at] = items[at - 1];
		items[at - 1] = note;
	}
}

static void drop_excess(struct notes *notes)
{
	while (notes->list.count > MAX_NOTES)
		free(notes->list.items[--notes->list.count].text);
}

void notes_add(struct notes *notes, enum note_level level, const char *format, ...)
{
	va_list args;

	if (notes->list.count > MAX_NOTES && !notes->sorting)
		return;
	va_start(args, format);
	char *text = xvasprintf(format, args);
	va_end(args);
	if (has_text(notes, text)) {
		free(text);
		return;
	}
	drop_excess(notes);
	insert(notes, (struct note){ level, text });
	if (notes->list.count <= MAX_NOTES)
		return;
	drop_excess(notes);
	ARRAY_PUSH(&notes->list,
		   (struct note){ NOTE_WARNING, xstrdup("Further notes are left out.") });
}

void notes_begin_sorting(struct notes *notes)
{
	notes->sorting = true;
	notes->sorted_from = notes->list.count;
}

void notes_end_sorting(struct notes *notes)
{
	notes->sorting = false;
}

void notes_fini(struct notes *notes)
{
	ARRAY_FOR_EACH(note, &notes->list)
		free(note->text);
	ARRAY_FREE(&notes->list);
}
