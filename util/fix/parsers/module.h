// SPDX-License-Identifier: GPL-2.0-only
/* The one function of memprof-parsers.so, which holds all that memprof uses of tree-sitter. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum grammar {
	GRAMMAR_C,
	GRAMMAR_CXX,
	GRAMMAR_GO,
	GRAMMAR_RUST,
};

/* Its strings are the grammar's own, and last as long as the module is loaded. */
struct parsed_node {
	const char *kind; /* "field_declaration"; for punctuation and keywords, their text */
	const char *field; /* its role in its parent, or NULL */
	uint32_t start, end; /* bytes */
	uint32_t line; /* of its start, from 1 */
	uint32_t depth; /* 0 for the root */
	bool is_named; /* it is neither punctuation nor a keyword */
};

typedef void parsed_node_visitor(void *context, const struct parsed_node *node);

/* Visits each node before its children. False if the library refuses the grammar, or takes too
 * long. */
bool memprof_parse(enum grammar grammar, const char *text, uint32_t size,
		   parsed_node_visitor *visit, void *context);
