// SPDX-License-Identifier: GPL-2.0-only
/* Edits to source files, and the unified diff that makes them. Zeroed is empty. */
#pragma once

#include "util/base/array.h"
#include "util/base/buffer.h"
#include "util/base/notes.h"
#include "util/fix/syntax.h"

struct source_edit {
	const struct source_text *file;
	uint32_t start, end; /* the bytes that it replaces */
	unsigned rank; /* orders insertions at one place, before their text does */
	char *text;
};

struct patch {
	ARRAY(struct source_edit) edits;
	ARRAY(const struct syntax_node *) replanned; /* declarations whose layout it decides */
	struct notes notes; /* what the user should know before applying it */
};

/*
 * In the new text, a newline stands for the file's own line end, and a tab for one step of its
 * indentation; the lines that @format takes from the file are left as they are. An edit that the
 * patch has already is dropped.
 */
void patch_edit(struct patch *patch, const struct source_text *file, uint32_t start, uint32_t end,
		unsigned rank, const char *format, ...) PRINTF_LIKE(6, 7);

#define patch_before(patch, node, ...) \
	patch_edit((patch), (node)->file, (node)->start, (node)->start, 1, __VA_ARGS__)
#define patch_after(patch, node, ...) \
	patch_edit((patch), (node)->file, (node)->end, (node)->end, 0, __VA_ARGS__)
#define patch_replace(patch, node, ...) \
	patch_edit((patch), (node)->file, (node)->start, (node)->end, 2, __VA_ARGS__)

/* False if two edits overlap. Such a patch cannot be merged or written. */
bool patch_is_consistent(const struct patch *patch);

/* Adds the edits of @other. False, with nothing added, if the two disagree. */
bool patch_merge(struct patch *patch, const struct patch *other);

/* Appends the diff, for `patch -p1`. */
void patch_write(struct patch *patch, struct buffer *out);

void patch_fini(struct patch *patch);

/* Where the line that has @offset starts, after any byte-order mark; and where the next does. */
uint32_t source_line_start(const struct source_text *file, uint32_t offset);
uint32_t source_next_line(const struct source_text *file, uint32_t offset);

/* The length of the indentation of @node's line; and whether only that comes before it. */
uint32_t node_indentation(const struct syntax_node *node);
bool node_starts_line(const struct syntax_node *node);

/* Arguments for "%.*s". */
#define NODE_INDENTATION(node)       \
	(int)node_indentation(node), \
		(node)->file->bytes + source_line_start((node)->file, (node)->start)
