// SPDX-License-Identifier: GPL-2.0-only
/* A list as people type it: "a, b,c,". Zeroed is empty. */
#pragma once

#include "util/base/array.h"
#include "util/base/error.h"

struct word_list {
	ARRAY(char *) words;
};

/*
 * Appends the words between the commas of @text, without the space around them. Empty words are
 * dropped. A comma inside brackets belongs to its word, as in "std::map<int, int>::find".
 */
void word_list_split(struct word_list *list, const char *text);

/*
 * The same, but a word "file://PATH" stands for the lines of that file. Fails if there is no word.
 */
bool word_list_parse(struct word_list *list, const char *text, struct error *err);

void word_list_fini(struct word_list *list);
