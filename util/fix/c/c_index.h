// SPDX-License-Identifier: GPL-2.0-only
/*
 * The declarations of the C and C++ files that have been added, and from them the types of simple
 * expressions. It is no compiler: it knows no macros, namespaces or overloads, and where a name has
 * several meanings it takes one that is *grown*, which errs on the side of aligning too much.
 *
 * A grown type is one whose alignment a patch raises, or one that holds such a type by value.
 */
#pragma once

#include "util/base/hash.h"
#include "util/fix/patcher.h"

#define C_RECORDS "struct_specifier class_specifier union_specifier"

enum {
	C_MAX_STEPS = 7
};

struct c_type {
	const struct syntax_node
		*base; /* a record's definition, or a number type; NULL if unknown */
	/* The way from a value to @base, outermost first: "[*" is an array of pointers, "(" a
	 * function. */
	char steps[C_MAX_STEPS + 1];
	bool is_guess;
};

/* Set @job and zero the rest. */
struct c_index {
	const struct patch_job *job;
	ARRAY(const struct syntax_node *) roots;
	struct hash_table names;
	ARRAY(struct c_name) declared;
	ARRAY(const struct syntax_node *) grown;
};

/* Parses and adds a file, once. */
bool c_index_add(struct c_index *index, struct project_file *file);

/* Marks @record as grown, with all that holds it, and adds every file that can name any of them. */
bool c_index_grow(struct c_index *index, const struct syntax_node *record);

/* Whether a value of @type holds a grown type; and whether it points to such a value. */
bool c_is_grown(const struct c_index *index, struct c_type type);
bool c_points_to_grown(const struct c_index *index, struct c_type type);

/* Of an expression, a type, or the name in a declarator. */
struct c_type c_type_of(const struct c_index *index, const struct syntax_node *node);

/* Whether a text that is not parsed, such as a macro's body, has the name of a grown type. */
bool c_text_names_grown(const struct c_index *index, const struct syntax_node *text);

/*
 * The function or macro definition after @after, or the first if that is NULL, for the callee
 * @name. Adds the files that may define it.
 */
const struct syntax_node *c_index_definition(struct c_index *index, const struct syntax_node *name,
					     const struct syntax_node *after);

bool c_defines_main(const struct c_index *index, const struct source_text *file);

void c_index_fini(struct c_index *index);

/* The name that a declarator declares, or that a call calls: the last part, without arguments. */
const struct syntax_node *c_name_in(const struct syntax_node *node);

/* The declaration, parameter or function definition to which a declared name belongs. */
const struct syntax_node *c_declaration_of(const struct syntax_node *name);

/* The name, in its declaration, of the local variable or parameter that @use means; or NULL. */
const struct syntax_node *c_local_of(const struct syntax_node *use);

/* Whether @node means the local variable @local, other than in its declaration. */
bool c_is_use_of(const struct syntax_node *node, const struct syntax_node *local);

/* What is cast or stands in parentheses, if @node is such an expression; else NULL. */
const struct syntax_node *c_operand_of_cast(const struct syntax_node *node);
const struct syntax_node *c_without_casts(const struct syntax_node *node);

/* The outermost expression that is @node with only casts and parentheses around it. */
const struct syntax_node *c_with_casts(const struct syntax_node *node);

/* The call of which @node is an argument, or NULL; and its argument at @position, from 0. */
const struct syntax_node *c_call_taking(const struct syntax_node *node);
const struct syntax_node *c_argument(const struct syntax_node *call, size_t position);

/* The variable or member to which the value of @node is assigned, or that it initializes. */
const struct syntax_node *c_target_of(const struct syntax_node *node);
