// SPDX-License-Identifier: GPL-2.0-only
/*
 * Go: a blank field of a line's size between two fields, or after the last. Go's debug information
 * does not say where a type is declared, so it is found by its name and its fields.
 */
#include "util/base/scoped.h"
#include "util/fix/patcher.h"

enum {
	MAX_TYPE_DEPTH = 16
};

struct go_field {
	const struct syntax_node *declaration;
	const struct syntax_node *name; /* of an embedded field, its type's */
};

struct go_fields {
	ARRAY(struct go_field) list;
};

/* The T of *p.T[int]; NULL for a type that has no name. */
static const struct syntax_node *type_name(const struct syntax_node *type)
{
	if (node_is(type, "generic_type pointer_type parenthesized_type"))
		return type_name(node_first(type));
	if (node_is(type, "qualified_type"))
		return node_field(type, "name");
	return node_is(type, "type_identifier") ? type : NULL;
}

static void list_fields(const struct syntax_node *record, struct go_fields *fields)
{
	FOR_EACH_CHILD(declaration, node_first(record)) {
		if (!node_field(declaration, "name"))
			ARRAY_PUSH(&fields->list,
				   (struct go_field){ declaration,
						      type_name(node_field(declaration, "type")) });
		FOR_EACH_CHILD(name, declaration)
			if (node_has_role(name, "name"))
				ARRAY_PUSH(&fields->list, (struct go_field){ declaration, name });
	}
}

/* The debug information leaves out fields of no size. */
static bool has_members(const struct syntax_node *record, const struct data_type *type)
{
	SCOPED_ARRAY struct go_fields fields = { 0 };
	size_t found = 0;

	list_fields(record, &fields);
	ARRAY_FOR_EACH(field, &fields.list)
		found += found < type->member_count && type->members[found].name &&
			 node_says(field->name, type->members[found].name);
	return found == type->member_count;
}

static const struct syntax_node *name_of(const struct syntax_node *record)
{
	return node_is(record->parent, "type_spec") ? node_field(record->parent, "name") : NULL;
}

static bool parse_files_with(const struct patch_job *job, const char *word, size_t length)
{
	return project_parse_with(job->project, LANGUAGE_GO, word, length, job->err);
}

/* Whether a file may be of the package in "example.com/jobs.Queue", which is named by its path. */
static bool may_be_in_package(const struct source_text *file, const char *type)
{
	const struct syntax_node *package = node_first(node_child(file->root, "package_clause"));

	return !strncmp(type, "struct ", strlen("struct ")) ||
	       node_says(package, "main") == !strncmp(type, "main.", strlen("main."));
}

static const struct syntax_node *find_struct(const struct patch_job *job)
{
	const struct data_type *type = job->change->type;
	bool has_name = strncmp(type->name, "struct ", strlen("struct ")) != 0;
	const char *word = has_name ? plain_name(type->name, &job->project->arena) : "struct";
	const struct syntax_node *found = NULL;

	if (!parse_files_with(job, word, strlen(word)))
		return NULL;
	ARRAY_FOR_EACH(file, &job->project->files) {
		FOR_EACH_NODE(node, (*file)->text.root) {
			if (!node_is(node, "struct_type") || !has_members(node, type) ||
			    (has_name ? !node_says(name_of(node), word) : name_of(node) != NULL) ||
			    !may_be_in_package(node->file, type->name))
				continue;
			if (found) {
				error_set(job->err,
					  "%s may be the struct at %s:%u or that at %s:%u",
					  type->name, NODE_PLACE(found), NODE_PLACE(node));
				return NULL;
			}
			found = node;
		}
	}
	if (!found)
		error_set(job->err, "no struct in the current folder has the name and fields of %s",
			  type->name);
	return found;
}

static bool in_one_folder(const struct source_text *a, const struct source_text *b)
{
	size_t length = basename(a->path) - a->path;

	return length == (size_t)(basename(b->path) - b->path) &&
	       !strncmp(a->path, b->path, length);
}

static const struct syntax_node *find_type_spec(const struct syntax_node *top,
						const struct syntax_node *name)
{
	FOR_EACH_CHILD(declaration, top)
		FOR_EACH_CHILD(spec, node_is(declaration, "type_declaration") ? declaration : NULL)
			if (node_same_text(node_field(spec, "name"), name))
				return spec;
	return NULL;
}

static const struct syntax_node *declaration_of(const struct patch_job *job,
						const struct syntax_node *name)
{
	bool is_qualified = node_is(name->parent, "qualified_type");
	const struct syntax_node *spec = NULL;

	for (const struct syntax_node *scope = name; scope && !spec && !is_qualified;
	     scope = scope->parent)
		spec = find_type_spec(scope, name);
	ARRAY_FOR_EACH(file, &job->project->files) {
		const struct syntax_node *root = (*file)->text.root;

		if (!spec && root &&
		    (is_qualified ? node_same_text(node_first(node_child(root, "package_clause")),
						   node_field(name->parent, "package")) :
				    in_one_folder(root->file, name->file)))
			spec = find_type_spec(root, name);
	}
	return spec;
}

/* The struct, array, slice or map behind names and pointers; NULL if it is not in a parsed file. */
static const struct syntax_node *underlying_type(const struct patch_job *job,
						 const struct syntax_node *type)
{
	for (int depth = 0; type && depth < MAX_TYPE_DEPTH; depth++) {
		if (node_is(type, "pointer_type parenthesized_type"))
			type = node_first(type);
		else if (type_name(type))
			type = node_field(declaration_of(job, type_name(type)), "type");
		else
			return type;
	}
	return NULL;
}

/* A literal inside that of an array, slice or map may leave its type out. */
static const struct syntax_node *type_of_literal(const struct patch_job *job,
						 const struct syntax_node *literal)
{
	if (node_is(literal->parent, "composite_literal"))
		return underlying_type(job, node_field(literal->parent, "type"));
	const struct syntax_node *outer = node_ancestor(literal, "literal_value");
	const struct syntax_node *holder = outer ? type_of_literal(job, outer) : NULL;

	if (node_is(holder, "map_type"))
		return underlying_type(
			job, node_field(holder,
					node_has_role(literal->parent, "key") ? "key" : "value"));
	return underlying_type(job, node_field(holder, "element"));
}

/* A literal without keys must give every field, so it gets keys. */
static bool add_keys(const struct patch_job *job, const struct syntax_node *literal,
		     const struct go_fields *fields)
{
	const struct syntax_node *value = node_first(literal);

	ARRAY_FOR_EACH(field, &fields->list) {
		if (!node_is(value, "literal_element"))
			break;
		if (!field->name || node_says(field->name, "_"))
			return error_set(job->err, "the literal at %s:%u sets a field with no name",
					 NODE_PLACE(literal));
		patch_before(job->patch, value, "%.*s: ", NODE_TEXT(field->name));
		value = node_next(value);
	}
	return true;
}

/* Parses the files that may have a literal of the type @name, also inside other named types. */
static bool parse_users(const struct patch_job *job, const struct syntax_node *name, int depth)
{
	if (!name || depth == MAX_TYPE_DEPTH)
		return true;
	if (!parse_files_with(job, node_text(name), name->end - name->start))
		return false;
	ARRAY_FOR_EACH(file, &job->project->files) {
		FOR_EACH_NODE(node, (*file)->text.root) {
			if (!node_is(node, "type_identifier") || !node_same_text(node, name))
				continue;
			const struct syntax_node *spec = node_ancestor(
				node,
				"type_spec type_alias struct_type interface_type function_type");
			const struct syntax_node *other = node_field(spec, "name");

			if (other && !node_same_text(other, name) &&
			    !parse_users(job, other, depth + 1))
				return false;
		}
	}
	return true;
}

static bool keep_literals(const struct patch_job *job, const struct syntax_node *record,
			  const struct go_fields *fields)
{
	if (!parse_users(job, name_of(record), 0))
		return false;
	ARRAY_FOR_EACH(file, &job->project->files)
		FOR_EACH_NODE(node, (*file)->text.root)
			if (node_is(node, "literal_value") &&
			    type_of_literal(job, node) == record && !add_keys(job, node, fields))
				return false;
	return true;
}

/* How wide the names before a type are, as gofmt has lined them up. */
static int name_width(const struct syntax_node *declaration)
{
	const struct syntax_node *type = node_field(declaration, "type");

	return node_field(declaration, "name") && type->line == declaration->line ?
		       (int)(type->start - declaration->start - 1) :
		       1;
}

static void pad_before(const struct patch_job *job, const struct go_field *field)
{
	const struct syntax_node *declaration = field->declaration, *first = declaration;
	const struct syntax_node *type = node_field(declaration, "type");
	const struct syntax_node *tag = node_field(declaration, "tag");
	const struct syntax_node *comma = field->name->previous;
	const struct source_text *file = declaration->file;

	if (node_is(comma, ",") && node_starts_line(declaration)) {
		patch_edit(job->patch, file, comma->start, field->name->start, 0,
			   " %.*s\n%.*s_ [%u]byte\n%.*s",
			   (int)((tag ? tag : type)->end - type->start), node_text(type),
			   NODE_INDENTATION(declaration), job->line_size,
			   NODE_INDENTATION(declaration));
	} else if (node_is(comma, ",")) {
		patch_replace(job->patch, comma, " %.*s; _ [%u]byte;",
			      (int)((tag ? tag : type)->end - type->start), node_text(type),
			      job->line_size);
	} else if (node_starts_line(declaration)) {
		while (node_is(first->previous, "comment") && node_starts_line(first->previous))
			first = first->previous;
		uint32_t start = source_line_start(file, first->start);

		patch_edit(job->patch, file, start, start, 0, "%.*s%-*s [%u]byte\n",
			   NODE_INDENTATION(declaration), name_width(declaration), "_",
			   job->line_size);
	} else {
		patch_before(job->patch, declaration, "_ [%u]byte; ", job->line_size);
	}
}

static void pad_after(const struct patch_job *job, const struct syntax_node *last)
{
	const struct syntax_node *brace = node_child(last->parent, "}");

	if (!brace || !node_starts_line(brace) || !node_starts_line(last)) {
		patch_after(job->patch, last, "; _ [%u]byte", job->line_size);
		return;
	}
	uint32_t start = source_line_start(last->file, brace->start);

	patch_edit(job->patch, last->file, start, start, 0, "%.*s%-*s [%u]byte\n",
		   NODE_INDENTATION(last), name_width(last), "_", job->line_size);
}

bool patch_go(const struct patch_job *job)
{
	const struct layout_change *change = job->change;
	SCOPED_ARRAY struct go_fields fields = { 0 };

	if (change->kind != CHANGE_MEMBERS && change->kind != CHANGE_TYPE)
		return error_set(job->err, "the data needs a struct around it, and so a change to "
					   "each of its uses");
	const struct syntax_node *record = find_struct(job);

	if (!record || !project_check_age(record->file, &change->type->declared, job->err))
		return false;
	list_fields(record, &fields);
	ARRAY_PUSH(&job->patch->replanned, record);
	ARRAY_FOR_EACH(field, &fields.list) {
		if (change->kind == CHANGE_TYPE && field == ARRAY_LAST(&fields.list))
			pad_after(job, field->declaration);
		for (size_t i = 0; change->moved && i < change->type->member_count; i++)
			if (change->moved[i] &&
			    node_says(field->name, change->type->members[i].name))
				pad_before(job, field);
	}
	return keep_literals(job, record, &fields);
}
