// SPDX-License-Identifier: GPL-2.0-only
#include "util/fix/parsers/module.h"

#include <tree_sitter/api.h>

enum {
	/* Recovering from errors can take time that is quadratic in the file's size. */
	TIMEOUT_US = 20 * 1000 * 1000
};

typedef const TSLanguage *grammar_function(void);
grammar_function tree_sitter_c, tree_sitter_cpp, tree_sitter_go, tree_sitter_rust;

static void visit_tree(TSTreeCursor *cursor, parsed_node_visitor *visit, void *context)
{
	for (uint32_t depth = 0;;) {
		TSNode node = ts_tree_cursor_current_node(cursor);

		visit(context,
		      &(struct parsed_node){
			      ts_node_type(node), ts_tree_cursor_current_field_name(cursor),
			      ts_node_start_byte(node), ts_node_end_byte(node),
			      ts_node_start_point(node).row + 1, depth, ts_node_is_named(node) });
		if (ts_tree_cursor_goto_first_child(cursor)) {
			depth++;
			continue;
		}
		for (; !ts_tree_cursor_goto_next_sibling(cursor); depth--)
			if (!ts_tree_cursor_goto_parent(cursor))
				return;
	}
}

bool memprof_parse(enum grammar grammar, const char *text, uint32_t size,
		   parsed_node_visitor *visit, void *context)
{
	static grammar_function *const grammars[] = { [GRAMMAR_C] = tree_sitter_c,
						      [GRAMMAR_CXX] = tree_sitter_cpp,
						      [GRAMMAR_GO] = tree_sitter_go,
						      [GRAMMAR_RUST] = tree_sitter_rust };
	TSParser *parser = ts_parser_new();
	TSTree *tree = NULL;

	ts_parser_set_timeout_micros(parser, TIMEOUT_US);
	if (ts_parser_set_language(parser, grammars[grammar]()))
		tree = ts_parser_parse_string(parser, NULL, text, size);
	ts_parser_delete(parser);
	if (!tree)
		return false;
	TSTreeCursor cursor = ts_tree_cursor_new(ts_tree_root_node(tree));

	visit_tree(&cursor, visit, context);
	ts_tree_cursor_delete(&cursor);
	ts_tree_delete(tree);
	return true;
}
