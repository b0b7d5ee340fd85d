// SPDX-License-Identifier: GPL-2.0-only
/*
 * A source file's syntax tree, with tree-sitter's names for kinds and fields. The text is parsed as
 * it stands, so macros are not expanded, and what cannot be parsed lies in nodes of kind "ERROR".
 * The questions accept NULL, and then answer false or NULL.
 */
#pragma once

#include "util/base/arena.h"
#include "util/base/error.h"
#include "util/fix/parsers/module.h"

struct source_text {
	const char *path; /* from the project's folder: "src/queue.c" */
	const char *bytes; /* with a NUL after them; NULL until it is read */
	size_t size;
	int64_t modified_ns;
	const struct syntax_node *root; /* NULL until it is parsed */
};

struct syntax_node {
	const char *kind, *field;
	uint32_t start, end, line;
	bool is_named;
	const struct source_text *file;
	struct syntax_node *parent, *child, *previous, *next;
};

/* Sets @file->root. The first call loads the parsers. */
bool syntax_parse(struct source_text *file, enum grammar grammar, struct arena *arena,
		  struct error *err);

/* Whether @word is one of @words, which single spaces separate. */
bool word_is_among(const char *word, size_t length, const char *words);

/* These two take such lists: of kinds, and of texts. */
bool node_is(const struct syntax_node *node, const char *kinds);
bool node_says(const struct syntax_node *node, const char *texts);

bool node_same_text(const struct syntax_node *a, const struct syntax_node *b);
/* Whether its text has @part anywhere, in either case. */
bool node_mentions(const struct syntax_node *node, const char *part);
bool node_has_role(const struct syntax_node *node, const char *field);

/* The first child with that role; the first of those kinds; the first or last with a name. */
const struct syntax_node *node_field(const struct syntax_node *node, const char *field);
const struct syntax_node *node_child(const struct syntax_node *node, const char *kinds);
const struct syntax_node *node_first(const struct syntax_node *node);
const struct syntax_node *node_last(const struct syntax_node *node);
/* The next sibling that has a name and is no comment. */
const struct syntax_node *node_next(const struct syntax_node *node);
const struct syntax_node *node_ancestor(const struct syntax_node *node, const char *kinds);

/* The node after @node in a walk through @top and all below it, parents first. */
const struct syntax_node *node_walk(const struct syntax_node *node, const struct syntax_node *top);

#define FOR_EACH_NODE(node, top) \
	for (const struct syntax_node *(node) = (top); (node); (node) = node_walk((node), (top)))
/* Leaves out punctuation, keywords and comments. */
#define FOR_EACH_CHILD(node, parent)                                        \
	for (const struct syntax_node *(node) = node_first(parent); (node); \
	     (node) = node_next(node))

static inline const char *node_text(const struct syntax_node *node)
{
	return node->file->bytes + node->start;
}

/* Arguments for "%.*s", and for "%s:%u". */
#define NODE_TEXT(node) (int)((node)->end - (node)->start), node_text(node)
#define NODE_PLACE(node) (node)->file->path, (node)->line
