// SPDX-License-Identifier: GPL-2.0-only
#include "util/fix/c/preamble.h"

#include "util/base/scoped.h"

#define CONDITIONALS "preproc_if preproc_ifdef preproc_else preproc_elif"

/* Whether @node holds nothing that could use what the patch adds. */
static bool is_directive(const struct syntax_node *node)
{
	if (!node_is(node, CONDITIONALS))
		return node_is(node,
			       "preproc_include preproc_def preproc_function_def preproc_call");
	FOR_EACH_CHILD(child, node)
		if (!node_has_role(child, "name") && !node_has_role(child, "condition") &&
		    !is_directive(child))
			return false;
	return true;
}

/* The file's first item, inside its include guard if it has one. */
static const struct syntax_node *first_item(const struct source_text *file)
{
	const struct syntax_node *first = node_first(file->root);

	if (node_is(first, "preproc_ifdef") && !node_next(first) &&
	    !node_field(first, "alternative"))
		return node_next(node_first(first));
	return first;
}

#define FOR_EACH_DIRECTIVE(node, file)                                                          \
	for (const struct syntax_node *(node) = first_item(file); (node) && is_directive(node); \
	     (node) = node_next(node))

static uint32_t line_after(const struct syntax_node *node)
{
	return source_next_line(node->file, node->end - 1);
}

uint32_t preamble_end(const struct source_text *file)
{
	const struct syntax_node *include = NULL, *directive = NULL, *code = first_item(file);

	FOR_EACH_DIRECTIVE(node, file) {
		directive = node;
		include = node_mentions(node, "#include") ? node : include;
	}
	if (directive)
		return line_after(include ? include : directive);
	/* A comment right above the first declaration belongs to it. */
	while (code && node_is(code->previous, "comment") && code->previous->previous &&
	       line_after(code->previous) == source_line_start(file, code->start))
		code = code->previous;
	return source_line_start(file, code ? code->start : 0);
}

void preamble_include(struct patch *patch, const struct source_text *file, const char *header)
{
	SCOPED_FREE char *spelt = xasprintf("<%s>", header);
	uint32_t place = preamble_end(file);
	bool is_placed = false;

	FOR_EACH_DIRECTIVE(node, file) {
		const struct syntax_node *path = node_child(node, "system_lib_string");

		if (!node_is(node, "preproc_include") || !path)
			continue;
		if (node_says(path, spelt))
			return;
		if (is_placed)
			continue;
		is_placed = strncmp(node_text(path), spelt, strlen(spelt)) > 0;
		place = is_placed ? source_line_start(file, node->start) : line_after(node);
	}
	patch_edit(patch, file, place, place, 0, "#include %s\n", spelt);
}
