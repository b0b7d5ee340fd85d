// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the user should know about a result: warnings, and remarks on how far to trust it.
 * Each is a whole sentence. Repeats are dropped. Zeroed is empty. One thread.
 */
#pragma once

#include <stdbool.h>

#include "util/base/array.h"

enum note_level {
	NOTE_WARNING, /* data is missing or damaged, or a request was not met */
	NOTE_REMARK,
};

struct note {
	enum note_level level;
	char *text;
};

struct notes {
	ARRAY(struct note) list;
	bool sorting;
	size_t sorted_from;
};

void notes_add(struct notes *notes, enum note_level level, const char *format, ...)
	PRINTF_LIKE(3, 4);
#define notes_warn(notes, ...) notes_add((notes), NOTE_WARNING, __VA_ARGS__)
#define notes_remark(notes, ...) notes_add((notes), NOTE_REMARK, __VA_ARGS__)

/*
 * Notes that are added between these two calls are listed by their text, not by their arrival.
 * That gives one order where threads take turns under a lock.
 */
void notes_begin_sorting(struct notes *notes);
void notes_end_sorting(struct notes *notes);

void notes_fini(struct notes *notes);
