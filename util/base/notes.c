// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/notes.h"

#include <string.h>

/* Nobody reads more, and a damaged file could otherwise give one for each record. */
enum {
	MAX_NOTES = 200
};

void notes_add(struct notes *notes, enum note_level level, const char *format, ...)
{
	va_list args;

	if (notes->list.count > MAX_NOTES)
		return;
	va_start(args, format);
	char *text = notes->list.count < MAX_NOTES ? xvasprintf(format, args) :
						     xstrdup("Further notes are left out.");
	va_end(args);
	ARRAY_FOR_EACH(note, &notes->list) {
		if (!strcmp(note->text, text)) {
			free(text);
			return;
		}
	}
	ARRAY_PUSH(&notes->list, (struct note){ level, text });
}

void notes_fini(struct notes *notes)
{
	ARRAY_FOR_EACH(note, &notes->list)
		free(note->text);
	ARRAY_FREE(&notes->list);
}
