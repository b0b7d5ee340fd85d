// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/word_list.h"

#include <ctype.h>

#include "util/base/file.h"
#include "util/base/scoped.h"

enum {
	LIST_FILE_MAX_BYTES = 16 << 20
};

static void add_trimmed(struct word_list *list, const char *word, size_t length)
{
	for (; length && isspace((unsigned char)*word); word++)
		length--;
	while (length && isspace((unsigned char)word[length - 1]))
		length--;
	if (length)
		ARRAY_PUSH(&list->words, xstrndup(word, length));
}

/* The length of "operator<<" or the like, if that is what starts at @at; else 0. */
static size_t operator_length(const char *text, size_t at)
{
	static const char keyword[] = "operator";
	size_t length = strlen(keyword);

	if (strncmp(text + at, keyword, length) != 0 ||
	    (at && (isalnum((unsigned char)text[at - 1]) || text[at - 1] == '_')))
		return 0;
	return length + strspn(text + at + length, "<>=-");
}

/* A bracket that never closes holds no comma. */
static size_t word_length(const char *text)
{
	size_t depth = 0, length = 0;

	for (; text[length] && (depth || text[length] != ','); length++) {
		size_t skipped = operator_length(text, length);

		if (skipped)
			length += skipped - 1;
		else if (strchr("<(", text[length]))
			depth++;
		else if (depth && strchr(">)", text[length]))
			depth--;
	}
	return depth ? strcspn(text, ",") : length;
}

void word_list_split(struct word_list *list, const char *text)
{
	while (*text) {
		size_t length = word_length(text);

		add_trimmed(list, text, length);
		text += length + (text[length] == ',');
	}
}

static bool add_lines(struct word_list *list, const char *path, struct error *err)
{
	SCOPED_FREE char *text = file_load_text(path, LIST_FILE_MAX_BYTES, err);
	char *rest = text;

	if (!text)
		return error_prefix(err, "cannot read the list");
	for (const char *line; (line = strsep(&rest, "\r\n"));)
		add_trimmed(list, line, strlen(line));
	return true;
}

bool word_list_parse(struct word_list *list, const char *text, struct error *err)
{
	static const char scheme[] = "file://";
	SCOPED(word_list) typed = { 0 };
	size_t before = list->words.count;

	word_list_split(&typed, text);
	ARRAY_FOR_EACH(word, &typed.words) {
		if (strncmp(*word, scheme, strlen(scheme)) != 0)
			ARRAY_PUSH(&list->words, xstrdup(*word));
		else if (!add_lines(list, *word + strlen(scheme), err))
			return false;
	}
	return list->words.count > before || error_set(err, "the list is empty");
}

void word_list_fini(struct word_list *list)
{
	ARRAY_FOR_EACH(word, &list->words)
		free(*word);
	ARRAY_FREE(&list->words);
}
