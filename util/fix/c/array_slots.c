// SPDX-License-Identifier: GPL-2.0-only
#include "util/fix/c/array_slots.h"

#include "util/base/scoped.h"

enum {
	MAX_FOLLOWED = 6
};

static bool stays_put(struct c_index *index, const struct syntax_node *pointer, int depth);

static bool variable_stays_put(struct c_index *index, const struct syntax_node *local, int depth)
{
	FOR_EACH_NODE(use, node_ancestor(local, "function_definition"))
		if (c_is_use_of(use, local) && !stays_put(index, use, depth + 1))
			return false;
	return local;
}

static bool parameter_stays_put(struct c_index *index, const struct syntax_node *function,
				size_t position, int depth)
{
	const struct syntax_node *definition =
		node_is(function, "identifier") ? c_index_definition(index, function, NULL) : NULL;

	if (!node_is(definition, "function_definition") ||
	    c_index_definition(index, function, definition))
		return false;
	const struct syntax_node *declarator =
		node_ancestor(c_name_in(definition), "function_declarator");
	const struct syntax_node *parameter = node_first(node_field(declarator, "parameters"));

	while (position--)
		parameter = node_next(parameter);
	return variable_stays_put(index, c_name_in(parameter), depth);
}

static bool takes_one_value(const struct syntax_node *callee)
{
	static const char *const prefixes[] = { "__atomic_",	 "__sync_",
						"atomic_",	 "pthread_mutex_",
						"pthread_spin_", "pthread_rwlock_",
						"pthread_cond_", "omp_",
						"sem_" };

	for (size_t i = 0; callee && i < COUNT_OF(prefixes); i++)
		if (!strncmp(node_text(callee), prefixes[i], strlen(prefixes[i])))
			return true;
	return false;
}

/* Whether a pointer to an element is only ever used for that element. */
static bool stays_put(struct c_index *index, const struct syntax_node *pointer, int depth)
{
	pointer = c_with_casts(pointer);
	const struct syntax_node *parent = pointer->parent, *call = c_call_taking(pointer);
	const struct syntax_node *callee = c_name_in(node_field(call, "function"));
	const struct syntax_node *target = c_target_of(pointer);
	size_t position = 0;

	if (depth > MAX_FOLLOWED)
		return false;
	if (node_is(parent, "field_expression") || takes_one_value(callee) ||
	    (node_is(parent, "assignment_expression") && node_has_role(pointer, "left") &&
	     node_is(node_field(parent, "operator"), "=")))
		return true;
	if (node_is(parent, "pointer_expression"))
		return node_is(parent->child, "*");
	if (target)
		return node_is(target, "identifier") &&
		       variable_stays_put(index, c_local_of(target), depth);
	if (node_says(callee, "pthread_create"))
		return parameter_stays_put(index, c_without_casts(c_argument(call, 2)), 0, depth);
	while (call && c_argument(call, position) != pointer)
		position++;
	return call && parameter_stays_put(index, callee, position, depth);
}

/* Whether @use is in memset(array, value, sizeof array). */
static bool is_cleared_whole(const struct syntax_node *use)
{
	const struct syntax_node *call = node_ancestor(use, "call_expression");
	const struct syntax_node *size = c_argument(call, 2);

	return node_says(c_name_in(node_field(call, "function")), "memset") &&
	       node_same_text(c_without_casts(c_argument(call, 0)), use) &&
	       node_is(size, "sizeof_expression") &&
	       node_same_text(c_without_casts(node_last(size)), use);
}

/* Whether @size is either side of `sizeof array / sizeof array[0]`. */
static bool counts_elements(const struct syntax_node *size, const struct syntax_node *name)
{
	const struct syntax_node *division = size->parent;
	const struct syntax_node *whole = c_without_casts(node_last(node_field(division, "left")));
	const struct syntax_node *one = c_without_casts(node_last(node_field(division, "right")));

	return node_is(node_field(division, "operator"), "/") && node_same_text(whole, name) &&
	       node_is(one, "subscript_expression pointer_expression") &&
	       node_same_text(node_field(one, "argument"), name);
}

static bool rewrite_use(struct c_index *index, const struct syntax_node *use)
{
	const struct patch_job *job = index->job;
	const struct syntax_node *size = node_ancestor(use, "sizeof_expression");
	const struct syntax_node *element = use->parent;

	if (is_cleared_whole(use) || (size && counts_elements(size, use)))
		return true;
	if (!size && node_is(element, "subscript_expression") && node_has_role(use, "argument")) {
		const struct syntax_node *above = c_with_casts(element)->parent;

		patch_after(job->patch, element, ".value");
		if (!node_is(above, "pointer_expression") || !node_is(above->child, "&") ||
		    stays_put(index, above, 0))
			return true;
	}
	return error_set(job->err, "%s:%u may rely on the elements of %.*s lying side by side",
			 NODE_PLACE(use), NODE_TEXT(use));
}

static bool rewrite_uses(struct c_index *index, const struct syntax_node *name)
{
	const struct syntax_node *local = c_local_of(name);
	SCOPED_FREE char *word = xasprintf("%.*s", NODE_TEXT(name));

	FOR_EACH_NODE(node, name->file->root) {
		if (node_is(node, "preproc_arg ERROR") && node_mentions(node, word))
			return error_set(index->job->err, "a macro or pragma at %s:%u may use %s",
					 NODE_PLACE(node), word);
		if (node_is(node, "identifier") && node != name && node_same_text(node, name) &&
		    c_local_of(node) == local && !rewrite_use(index, node))
			return false;
	}
	return true;
}

static bool is_used_elsewhere(const struct patch_job *job, const struct syntax_node *name)
{
	const struct syntax_node *storage =
		node_child(c_declaration_of(name), "storage_class_specifier");

	ARRAY_FOR_EACH(file, &job->project->files) {
		if (&(*file)->text == name->file ?
			    (*file)->is_header && !c_local_of(name) :
			    project_file_is_in(*file, LANGUAGE_C) && !c_local_of(name) &&
				    !node_says(storage, "static") &&
				    project_file_has_word(*file, node_text(name),
							  name->end - name->start))
			return true;
	}
	return false;
}

/* All zeros mean the same for a struct; any other list would need braces around each value. */
static bool starts_as_zeros(const struct syntax_node *declarator)
{
	FOR_EACH_CHILD(value, node_field(declarator, "value"))
		if (!node_says(value, "0") || node_next(value))
			return false;
	return true;
}

bool array_slots_patch(struct c_index *index, const struct syntax_node *name)
{
	const struct patch_job *job = index->job;
	const struct syntax_node *declaration = c_declaration_of(name), *slots = name->parent;
	const struct syntax_node *declarator = node_field(declaration, "declarator");
	const struct syntax_node *rows = slots, *first = node_field(declaration, "type");

	while (node_is(rows->parent, "array_declarator"))
		rows = rows->parent;
	if (!node_is(slots, "array_declarator") || !node_field(slots, "size") ||
	    (rows != declarator && rows != node_field(declarator, "declarator")) ||
	    node_is(declarator, "pointer_declarator") || node_next(declarator) ||
	    !starts_as_zeros(declarator) || node_field(first, "body"))
		return error_set(
			job->err,
			"%.*s at %s:%u is not a plain array that is declared alone and starts as zeros",
			NODE_TEXT(name), NODE_PLACE(name));
	if (is_used_elsewhere(job, name))
		return error_set(job->err, "other files may use %.*s, and each use must change",
				 NODE_TEXT(name));
	while (node_is(first->previous, "type_qualifier") &&
	       !node_child(first->previous, "alignas_qualifier"))
		first = first->previous;
	FOR_EACH_NODE(node, declaration)
		if (node_is(node, "alignas_qualifier") &&
		    node_is(node_first(node), "number_literal") &&
		    strtoul(node_text(node_first(node)), NULL, 0) < job->line_size)
			patch_replace(job->patch, node_first(node), "%u", job->line_size);
	patch_before(job->patch, first, "struct %.*s_slot { alignas(%u) ", NODE_TEXT(name),
		     job->line_size);
	patch_before(job->patch, name, "value%.*s; } ", (int)(rows->end - slots->end),
		     name->file->bytes + slots->end);
	patch_edit(job->patch, name->file, slots->end, rows->end, 2, "%s", "");
	return rewrite_uses(index, name);
}
