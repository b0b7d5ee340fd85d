// SPDX-License-Identifier: GPL-2.0-only
#include "util/fix/c/c_index.h"

#include <ctype.h>

#include "util/base/scoped.h"

enum {
	/* Bounds the work on circular typedefs and on very deep expressions. */
	MAX_DEPTH = 48
};

#define NAMES "identifier field_identifier type_identifier"
#define DECLARATIONS                                                           \
	"declaration field_declaration parameter_declaration type_definition " \
	"function_definition optional_parameter_declaration for_range_loop alias_declaration"
#define FUNCTION_BODIES "compound_statement parameter_list"
#define CXX_CASTS "static_cast reinterpret_cast const_cast"

enum c_name_kind {
	NAME_TAG = 1,
	NAME_TYPEDEF = 2,
	NAME_MEMBER = 4,
	NAME_GLOBAL = 8, /* a variable or function */
	NAME_MACRO = 16,
};

struct c_name {
	const struct syntax_node *node;
	enum c_name_kind kind;
	size_t earlier; /* position + 1 of the last one before it with the same hash */
};

struct c_name_chain {
	uint64_t key; /* the hash of the text */
	size_t latest;
};

static const struct c_name *name_at(const struct c_index *index, size_t link)
{
	return link ? &index->declared.items[link - 1] : NULL;
}

static const struct c_name *latest_named(const struct c_index *index, const char *text,
					 size_t length)
{
	uint64_t key = hash_bytes(text, length);
	const struct c_name_chain *chain = HASH_FIND(&index->names, struct c_name_chain, &key);

	return name_at(index, chain ? chain->latest : 0);
}

#define FOR_EACH_NAMED(entry, index, use)                                              \
	for (const struct c_name *(entry) =                                            \
		     latest_named((index), node_text(use), (use)->end - (use)->start); \
	     (entry); (entry) = name_at((index), (entry)->earlier))

const struct syntax_node *c_name_in(const struct syntax_node *node)
{
	while (node && !node_is(node, NAMES " operator_name")) {
		if (node_is(node, "qualified_identifier template_function template_type"))
			node = node_field(node, "name");
		else if (node_is(node, "parenthesized_declarator reference_declarator "
				       "attributed_declarator"))
			node = node_first(node);
		else
			node = node_field(node, "declarator");
	}
	return node;
}

const struct syntax_node *c_declaration_of(const struct syntax_node *name)
{
	return node_ancestor(name, DECLARATIONS);
}

const struct syntax_node *c_operand_of_cast(const struct syntax_node *node)
{
	if (node_is(node, "parenthesized_expression"))
		return node_first(node);
	if (node_is(node, "cast_expression"))
		return node_field(node, "value");
	if (node_is(node, "call_expression") &&
	    node_says(c_name_in(node_field(node, "function")), CXX_CASTS))
		return c_argument(node, 0);
	return NULL;
}

const struct syntax_node *c_without_casts(const struct syntax_node *node)
{
	while (c_operand_of_cast(node))
		node = c_operand_of_cast(node);
	return node;
}

const struct syntax_node *c_with_casts(const struct syntax_node *node)
{
	while (node && node->parent) {
		const struct syntax_node *call = c_call_taking(node);
		const struct syntax_node *outer = call ? call : node->parent;

		if (c_operand_of_cast(outer) != node)
			break;
		node = outer;
	}
	return node;
}

const struct syntax_node *c_call_taking(const struct syntax_node *node)
{
	const struct syntax_node *list = node ? node->parent : NULL;

	return list && node_is(list, "argument_list") && node_is(list->parent, "call_expression") ?
		       list->parent :
		       NULL;
}

const struct syntax_node *c_argument(const struct syntax_node *call, size_t position)
{
	const struct syntax_node *argument = node_first(node_field(call, "arguments"));

	while (position--)
		argument = node_next(argument);
	return argument;
}

const struct syntax_node *c_target_of(const struct syntax_node *node)
{
	if (node_is(node->parent, "init_declarator") && node_has_role(node, "value"))
		return c_name_in(node->parent);
	if (node_is(node->parent, "assignment_expression") && node_has_role(node, "right"))
		return node_field(node->parent, "left");
	return NULL;
}

/* Searches the declarations directly in @scope, and in its #if blocks and parameter lists. */
static const struct syntax_node *declared_in(const struct syntax_node *scope,
					     const struct syntax_node *use)
{
	const struct syntax_node *found = NULL;

	for (const struct syntax_node *child = node_first(scope);
	     child && child->start <= use->start; child = node_next(child)) {
		const struct syntax_node *name = NULL;

		if (node_is(scope, DECLARATIONS) && !node_is(scope, "function_definition") &&
		    node_has_role(child, "declarator"))
			name = node_same_text(c_name_in(child), use) ? c_name_in(child) : NULL;
		else if (node_is(child, "declaration parameter_declaration parameter_list "
					"optional_parameter_declaration condition_clause "
					"preproc_if preproc_ifdef preproc_else preproc_elif") ||
			 node_has_role(child, "declarator"))
			name = declared_in(child, use);
		found = name ? name : found;
	}
	return found;
}

const struct syntax_node *c_local_of(const struct syntax_node *use)
{
	const struct syntax_node *found = NULL;

	for (const struct syntax_node *scope = use->parent; scope && !found; scope = scope->parent)
		if (node_is(scope, "compound_statement function_definition lambda_expression "
				   "for_statement for_range_loop case_statement if_statement"))
			found = declared_in(scope, use);
	return found;
}

bool c_is_use_of(const struct syntax_node *node, const struct syntax_node *local)
{
	return node_is(node, "identifier") && node != local && node_same_text(node, local) &&
	       c_local_of(node) == local;
}

static void add_name(struct c_index *index, const struct syntax_node *name, enum c_name_kind kind)
{
	if (!name)
		return;
	uint64_t key = hash_bytes(node_text(name), name->end - name->start);
	struct c_name_chain *chain = HASH_INSERT(&index->names, struct c_name_chain, &key);

	ARRAY_PUSH(&index->declared, (struct c_name){ name, kind, chain->latest });
	chain->latest = index->declared.count;
}

static void index_node(struct c_index *index, const struct syntax_node *node)
{
	if (node_is(node, C_RECORDS) && node_field(node, "body"))
		add_name(index, c_name_in(node_field(node, "name")), NAME_TAG);
	else if (node_is(node, "alias_declaration"))
		add_name(index, node_field(node, "name"), NAME_TYPEDEF);
	else if (node_is(node, "preproc_def preproc_function_def"))
		add_name(index, node_field(node, "name"), NAME_MACRO);
	else if (!node_has_role(node, "declarator"))
		return;
	else if (node_is(node->parent, "type_definition"))
		add_name(index, c_name_in(node), NAME_TYPEDEF);
	else if (node_is(node->parent, "field_declaration"))
		add_name(index, c_name_in(node), NAME_MEMBER);
	else if (node_is(node->parent, "declaration function_definition") &&
		 !node_ancestor(node, FUNCTION_BODIES))
		add_name(index, c_name_in(node), NAME_GLOBAL);
}

static bool has_root(const struct c_index *index, const struct syntax_node *root)
{
	ARRAY_FOR_EACH(known, &index->roots)
		if (*known == root)
			return true;
	return false;
}

bool c_index_add(struct c_index *index, struct project_file *file)
{
	const struct patch_job *job = index->job;

	if (!project_parse(job->project, file, job->change->language, job->err))
		return false;
	if (has_root(index, file->text.root))
		return true;
	ARRAY_PUSH(&index->roots, file->text.root);
	FOR_EACH_NODE(node, file->text.root)
		index_node(index, node);
	return true;
}

static bool has_grown_base(const struct c_index *index, struct c_type type)
{
	ARRAY_FOR_EACH(record, &index->grown)
		if (*record == type.base)
			return true;
	return false;
}

bool c_is_grown(const struct c_index *index, struct c_type type)
{
	return has_grown_base(index, type) && !strpbrk(type.steps, "*(");
}

static struct c_type with_step(struct c_type type, char step)
{
	if (strlen(type.steps) == C_MAX_STEPS)
		return (struct c_type){ 0 };
	memmove(type.steps + 1, type.steps, C_MAX_STEPS - 1);
	type.steps[0] = step;
	return type;
}

static struct c_type without_step(struct c_type type)
{
	memmove(type.steps, type.steps + 1, C_MAX_STEPS);
	return type;
}

bool c_points_to_grown(const struct c_index *index, struct c_type type)
{
	return type.steps[0] == '*' && c_is_grown(index, without_step(type));
}

static struct c_type type_at(const struct c_index *index, const struct syntax_node *node,
			     int depth);

/* A declarator reads inside out, so the step that is applied last is the outermost. */
static struct c_type with_declarator(struct c_type type, const struct syntax_node *declarator)
{
	for (const struct syntax_node *node = declarator; node;) {
		/* A member that is a reference holds no value, and nor does a pointer. */
		if (node_is(node, "pointer_declarator abstract_pointer_declarator") ||
		    (node_is(node, "reference_declarator") &&
		     node_is(node->parent, "field_declaration")))
			type = with_step(type, '*');
		else if (node_is(node, "array_declarator abstract_array_declarator"))
			type = with_step(type, '[');
		else if (node_is(node, "function_declarator abstract_function_declarator"))
			type = with_step(type, '(');
		node = node_is(node, "parenthesized_declarator abstract_parenthesized_declarator "
				     "reference_declarator") ?
			       node_first(node) :
			       node_field(node, "declarator");
	}
	return type;
}

static struct c_type declared_type(const struct c_index *index, const struct syntax_node *name,
				   int depth)
{
	const struct syntax_node *declaration = c_declaration_of(name), *declarator = name;
	const struct syntax_node *type = node_field(declaration, "type");

	while (declaration && declarator->parent != declaration)
		declarator = declarator->parent;
	if (node_is(type, "placeholder_type_specifier"))
		return type_at(index, node_field(declarator, "value"), depth);
	return with_declarator(type_at(index, type, depth), declarator);
}

static struct c_type type_of_name(const struct c_index *index, const struct c_name *name, int depth)
{
	if (name->kind == NAME_TAG)
		return (struct c_type){ node_ancestor(name->node, C_RECORDS) };
	return name->kind == NAME_MACRO ? (struct c_type){ 0 } :
					  declared_type(index, name->node, depth);
}

/* The record with a name whose member is declared at @node. */
static const struct syntax_node *owner_of(const struct syntax_node *node)
{
	const struct syntax_node *record = node_ancestor(node, C_RECORDS);

	while (record && !node_field(record, "name") &&
	       node_is(record->parent, "field_declaration") &&
	       !node_field(record->parent, "declarator"))
		record = node_ancestor(record, C_RECORDS);
	return record;
}

/* A declaration in @owner, or else in the file of the use, hides those elsewhere. */
static struct c_type look_up(const struct c_index *index, const struct syntax_node *use,
			     unsigned kinds, const struct syntax_node *owner, int depth)
{
	struct c_type found = { 0 };
	int best = -1;

	FOR_EACH_NAMED(name, index, use) {
		if (!(name->kind & kinds) || name->node == use || !node_same_text(name->node, use))
			continue;
		int nearness = name->kind == NAME_MEMBER ? 2 * (owner_of(name->node) == owner) :
							   name->node->file == use->file;

		/* In C++, the plain name in `typedef struct x x` leads back to the tag. */
		if (name->kind == NAME_TYPEDEF &&
		    c_declaration_of(name->node) == c_declaration_of(use))
			continue;
		if (nearness < best)
			continue;
		struct c_type type = type_of_name(index, name, depth);
		bool differs = type.base != found.base || strcmp(type.steps, found.steps) != 0;

		if (nearness > best || (differs && !has_grown_base(index, found)))
			found = type;
		found.is_guess |= nearness == best && differs;
		best = nearness;
	}
	return found;
}

/* A template is taken to hold its arguments by value, as std::array and std::pair do. */
static struct c_type type_of_template(const struct c_index *index, const struct syntax_node *node,
				      int depth)
{
	FOR_EACH_CHILD(argument, node_field(node, "arguments")) {
		struct c_type type = type_at(index, argument, depth);

		type.is_guess = true;
		if (c_is_grown(index, type))
			return type;
	}
	return type_at(index, node_field(node, "name"), depth);
}

static struct c_type type_of_identifier(const struct c_index *index, const struct syntax_node *node,
					int depth)
{
	const struct syntax_node *declaration = c_declaration_of(node);
	const struct syntax_node *local = c_local_of(node);

	FOR_EACH_CHILD(declarator, declaration)
		if (node_has_role(declarator, "declarator") && c_name_in(declarator) == node)
			return declared_type(index, node, depth);
	if (local)
		return declared_type(index, local, depth);
	/* Without knowing the typedefs, the parser takes the T of sizeof(T) for a variable. */
	bool is_cxx = index->job->change->language == LANGUAGE_CXX;

	return look_up(index, node,
		       NAME_GLOBAL | NAME_TYPEDEF | (is_cxx ? NAME_TAG | NAME_MEMBER : 0),
		       owner_of(node), depth);
}

static struct c_type type_of_call(const struct c_index *index, const struct syntax_node *call,
				  int depth)
{
	const struct syntax_node *function = node_field(call, "function");

	if (c_operand_of_cast(call))
		return type_at(index, node_first(node_field(function, "arguments")), depth);
	struct c_type type = type_at(index, function, depth);
	const char *returned = strchr(type.steps, '(');

	/* What is no function is the type in (T)(value). */
	for (ptrdiff_t left = returned ? returned + 1 - type.steps : 0; left; left--)
		type = without_step(type);
	return type;
}

static struct c_type type_of_expression(const struct c_index *index, const struct syntax_node *node,
					int depth)
{
	if (node_is(node, "call_expression"))
		return type_of_call(index, node, depth);
	if (node_is(node, "field_expression") && node_field(node, "field"))
		return look_up(index, node_field(node, "field"), NAME_MEMBER,
			       type_at(index, node_field(node, "argument"), depth).base, depth);
	if (node_is(node, "pointer_expression subscript_expression")) {
		struct c_type type = type_at(index, node_field(node, "argument"), depth);

		return node_is(node->child, "&") ? with_step(type, '*') : without_step(type);
	}
	if (node_is(node, "binary_expression") && !node_is(node_field(node, "operator"), "+ -"))
		return (struct c_type){ 0 };
	if (node_is(node, "binary_expression assignment_expression parenthesized_expression "
			  "update_expression"))
		return type_at(index, node_first(node), depth);
	if (node_is(node, "new_expression"))
		return with_step(type_at(index, node_field(node, "type"), depth), '*');
	return node_is(node, "cast_expression") ? type_at(index, node_field(node, "type"), depth) :
						  (struct c_type){ 0 };
}

static struct c_type type_at(const struct c_index *index, const struct syntax_node *node, int depth)
{
	if (!node || ++depth > MAX_DEPTH)
		return (struct c_type){ 0 };
	if (node_is(node, "primitive_type sized_type_specifier") ||
	    (node_is(node, C_RECORDS) && node_field(node, "body")))
		return (struct c_type){ node };
	if (node_is(node, C_RECORDS) && c_name_in(node_field(node, "name")))
		return look_up(index, c_name_in(node_field(node, "name")), NAME_TAG, NULL, depth);
	if (node_is(node, "type_identifier"))
		return look_up(
			index, node,
			NAME_TYPEDEF |
				(index->job->change->language == LANGUAGE_CXX ? NAME_TAG : 0),
			NULL, depth);
	if (node_is(node, "type_descriptor macro_type_specifier"))
		return with_declarator(type_at(index, node_field(node, "type"), depth),
				       node_field(node, "declarator"));
	if (node_is(node, "qualified_identifier"))
		return type_at(index, node_field(node, "name"), depth);
	if (node_is(node, "template_type"))
		return type_of_template(index, node, depth);
	if (node_is(node, "identifier field_identifier"))
		return type_of_identifier(index, node, depth);
	return type_of_expression(index, node, depth);
}

struct c_type c_type_of(const struct c_index *index, const struct syntax_node *node)
{
	return type_at(index, node, 0);
}

static bool is_in_name(char letter)
{
	return isalnum((unsigned char)letter) || letter == '_';
}

/* Sets @word and @length to the next name before @end. */
static bool next_word(const char **word, size_t *length, const char *end)
{
	for (*word += *length; *word < end && !is_in_name(**word);)
		++*word;
	for (*length = 0; *word + *length < end && is_in_name((*word)[*length]);)
		++*length;
	return *length;
}

bool c_text_names_grown(const struct c_index *index, const struct syntax_node *text)
{
	const char *word = node_text(text), *end = text->file->bytes + text->end;

	for (size_t length = 0; next_word(&word, &length, end);)
		for (const struct c_name *name = latest_named(index, word, length); name;
		     name = name_at(index, name->earlier))
			if (name->kind & (NAME_TAG | NAME_TYPEDEF) &&
			    c_is_grown(index, type_of_name(index, name, 0)))
				return true;
	return false;
}

static void mark_grown(struct c_index *index, const struct syntax_node *record)
{
	if (record && !has_grown_base(index, (struct c_type){ record }))
		ARRAY_PUSH(&index->grown, record);
}

static void mark_holders(struct c_index *index, const struct syntax_node *root)
{
	FOR_EACH_NODE(node, root) {
		bool in_member = node_is(node->parent, "field_declaration");
		bool is_anonymous = in_member && node_has_role(node, "type") &&
				    !node_field(node->parent, "declarator") &&
				    !node_field(node, "name");
		const struct syntax_node *part = NULL;

		if (is_anonymous || node_is(node->parent, "base_class_clause"))
			part = node;
		else if (in_member && node_has_role(node, "declarator"))
			part = c_name_in(node);
		if (part && c_is_grown(index, c_type_of(index, part)))
			mark_grown(index, node_ancestor(node, C_RECORDS));
	}
}

struct grown_word {
	uint64_t key; /* the hash of a name through which a file can reach a grown type */
};

static bool has_any_word(const struct source_text *file, const struct hash_table *words)
{
	const char *word = file->bytes;

	for (size_t length = 0; next_word(&word, &length, file->bytes + file->size);) {
		uint64_t key = hash_bytes(word, length);

		if (HASH_FIND(words, struct grown_word, &key))
			return true;
	}
	return false;
}

static bool add_users(struct c_index *index)
{
	SCOPED(hash_table) words = { 0 };

	ARRAY_FOR_EACH(name, &index->declared) {
		uint64_t key =
			hash_bytes(node_text(name->node), name->node->end - name->node->start);

		if (has_grown_base(index, type_of_name(index, name, 0)))
			HASH_INSERT(&words, struct grown_word, &key);
	}
	ARRAY_FOR_EACH(file, &index->job->project->files)
		if (project_file_is_in(*file, LANGUAGE_C) && !has_root(index, (*file)->text.root) &&
		    has_any_word(&(*file)->text, &words) && !c_index_add(index, *file))
			return false;
	return true;
}

/* Whether other files can see what @file defines. */
static bool is_included(const struct project *project, const struct source_text *file)
{
	SCOPED_FREE char *quoted = xasprintf("%s\"", basename(file->path));

	ARRAY_FOR_EACH(other, &project->files)
		if (&(*other)->text == file ?
			    (*other)->is_header :
			    project_file_is_in(*other, LANGUAGE_C) &&
				    memmem((*other)->text.bytes, (*other)->text.size, quoted,
					   strlen(quoted)) != NULL)
			return true;
	return false;
}

bool c_defines_main(const struct c_index *index, const struct source_text *file)
{
	for (const struct c_name *name = latest_named(index, "main", strlen("main")); name;
	     name = name_at(index, name->earlier))
		if (name->node->file == file)
			return true;
	return false;
}

bool c_index_grow(struct c_index *index, const struct syntax_node *record)
{
	/* Nothing else can use the types of a program's main file, unless it is included. */
	bool is_alone = c_defines_main(index, record->file) &&
			!is_included(index->job->project, record->file);

	mark_grown(index, record);
	for (size_t known = 0; known != index->grown.count + index->roots.count;) {
		known = index->grown.count + index->roots.count;
		ARRAY_FOR_EACH(root, &index->roots)
			mark_holders(index, *root);
		if (!is_alone && !add_users(index))
			return false;
	}
	return true;
}

/* A definition has its name after a star, after #define, or at the start of a line. */
static bool may_define(const struct source_text *file, const struct syntax_node *name)
{
	size_t length = name->end - name->start;
	const char *end = file->bytes + file->size;

	for (const char *at = file->bytes; (at = memmem(at, end - at, node_text(name), length));
	     at++) {
		const char *before = at;

		while (before > file->bytes && strchr(" \t", before[-1]))
			before--;
		if (before > file->bytes && !is_in_name(at[length]) &&
		    (before[-1] == '*' || at[-1] == '\n' || (before < at && before[-1] == 'e')))
			return true;
	}
	return false;
}

const struct syntax_node *c_index_definition(struct c_index *index, const struct syntax_node *name,
					     const struct syntax_node *after)
{
	const struct syntax_node *own = NULL, *next = NULL;
	bool is_past = !after;

	ARRAY_FOR_EACH(file, &index->job->project->files)
		if (!after && project_file_is_in(*file, LANGUAGE_C) &&
		    may_define(&(*file)->text, name) && !c_index_add(index, *file))
			return NULL;
	FOR_EACH_NAMED(entry, index, name)
		if (entry->node->file == name->file &&
		    node_is(c_declaration_of(entry->node), "function_definition"))
			own = entry->node;
	FOR_EACH_NAMED(entry, index, name) {
		const struct syntax_node *definition = entry->kind == NAME_MACRO ?
							       entry->node->parent :
							       c_declaration_of(entry->node);

		if (!(entry->kind & (NAME_MACRO | NAME_GLOBAL)) ||
		    (own && entry->node->file != own->file) || node_is(definition, "declaration") ||
		    !node_same_text(entry->node, name))
			continue;
		next = is_past && !next ? definition : next;
		is_past |= definition == after;
	}
	return next;
}

void c_index_fini(struct c_index *index)
{
	ARRAY_FREE(&index->roots);
	hash_table_fini(&index->names);
	ARRAY_FREE(&index->declared);
	ARRAY_FREE(&index->grown);
}
