// SPDX-License-Identifier: GPL-2.0-only
/*
 * Rust: #[repr(align)] on a struct, or an aligned wrapper around a field. The compiler passes the
 * alignment on to every allocation. Its debug information does not say where a type is declared,
 * so that is found by its name and its fields.
 */
#include "util/base/scoped.h"
#include "util/fix/patcher.h"

/* Traits that the wrapper can derive with no change in behaviour. Debug would print its name. */
#define PLAIN_TRAITS "Clone Copy Default PartialEq Eq PartialOrd Ord Hash"

#define FOR_EACH_ATTRIBUTE(attribute, item)                                                 \
	for (const struct syntax_node *(attribute) = previous_attribute(item); (attribute); \
	     (attribute) = previous_attribute(attribute))

static const struct syntax_node *previous_attribute(const struct syntax_node *item)
{
	const struct syntax_node *node = item->previous;

	while (node_is(node, "line_comment block_comment"))
		node = node->previous;
	return node_is(node, "attribute_item") ? node : NULL;
}

static bool has_repr(const struct syntax_node *item, const char *word)
{
	FOR_EACH_ATTRIBUTE(attribute, item)
		if (node_mentions(attribute, "repr") && node_mentions(attribute, word))
			return true;
	return false;
}

static bool parse_files_with(const struct patch_job *job, const char *word)
{
	return project_parse_with(job->project, LANGUAGE_RUST, word, strlen(word), job->err);
}

static const struct syntax_node *find_field(const struct syntax_node *record, const char *name)
{
	FOR_EACH_CHILD(field, node_field(record, "body"))
		if (node_says(node_field(field, "name"), name))
			return field;
	return NULL;
}

static bool has_members(const struct syntax_node *record, const struct data_type *type)
{
	for (size_t i = 0; i < type->member_count; i++) {
		const char *name = type->members[i].name;

		if (name && (*name < '0' || *name > '9') && !find_field(record, name))
			return false;
	}
	return true;
}

static const struct syntax_node *find_struct(const struct patch_job *job, const char *name)
{
	const struct syntax_node *found = NULL;

	ARRAY_FOR_EACH(file, &job->project->files) {
		FOR_EACH_NODE(node, (*file)->text.root) {
			if (!node_is(node, "struct_item") ||
			    !node_says(node_field(node, "name"), name) ||
			    !has_members(node, job->change->type))
				continue;
			if (found) {
				error_set(job->err,
					  "%s may be the struct at %s:%u or that at %s:%u", name,
					  NODE_PLACE(found), NODE_PLACE(node));
				return NULL;
			}
			found = node;
		}
	}
	if (!found)
		error_set(job->err,
			  "no struct in the current folder has the name and fields of %s: it is "
			  "another crate's, a macro makes it, or the source has changed",
			  name);
	return found;
}

/* Refuses where the source relies on the size or alignment that the struct has now. */
static bool check_uses_of_type(const struct patch_job *job, const char *name)
{
	ARRAY_FOR_EACH(file, &job->project->files) {
		FOR_EACH_NODE(node, (*file)->text.root) {
			if (!node_is(node, "type_identifier identifier") || !node_says(node, name))
				continue;
			const struct syntax_node *item =
				node_ancestor(node, "struct_item union_item");
			const struct syntax_node *call = node_ancestor(node, "generic_function");

			if (item && (has_repr(item, "packed") ||
				     (node->parent == item && has_repr(item, "transparent"))))
				return error_set(job->err,
						 "the struct at %s:%u is packed or transparent",
						 NODE_PLACE(item));
			if (node_mentions(node_field(call, "function"), "size_of") ||
			    node_mentions(node_field(call, "function"), "transmute"))
				return error_set(job->err, "%s:%u depends on the size of %s",
						 NODE_PLACE(node), name);
		}
	}
	return true;
}

static void align_struct(const struct patch_job *job, const struct syntax_node *record)
{
	if (!node_starts_line(record)) {
		patch_before(job->patch, record, "#[repr(align(%u))] ", job->line_size);
		return;
	}
	uint32_t start = source_line_start(record->file, record->start);

	patch_edit(job->patch, record->file, start, start, 0, "%.*s#[repr(align(%u))]\n",
		   NODE_INDENTATION(record), job->line_size);
}

/* Lists the traits that the wrapper must derive, and tells whether it needs Debug. */
static bool list_traits(const struct patch_job *job, const struct syntax_node *record,
			struct buffer *traits, bool *needs_debug)
{
	FOR_EACH_ATTRIBUTE(attribute, record) {
		FOR_EACH_NODE(word, node_mentions(attribute, "derive") ? attribute : NULL) {
			if (!node_is(word, "identifier") || node_says(word, "derive"))
				continue;
			if (node_says(word, "Debug"))
				*needs_debug = true;
			else if (node_says(word, PLAIN_TRAITS))
				buffer_printf(traits, "%s%.*s", traits->size ? ", " : "",
					      NODE_TEXT(word));
			else
				return error_set(
					job->err,
					"the struct at %s:%u derives %.*s, which a wrapper "
					"around its field would change",
					NODE_PLACE(record), NODE_TEXT(word));
		}
	}
	return true;
}

static bool declare_wrapper(const struct patch_job *job, const struct syntax_node *record,
			    const char *wrapper)
{
	const struct syntax_node *visibility = node_child(record, "visibility_modifier");
	const char *access = visibility ? "pub " : "";
	uint32_t end = source_next_line(record->file, record->end);
	SCOPED(buffer) traits = { 0 };
	bool needs_debug = false;

	if (!node_starts_line(record) || (record->next && record->next->start < end) ||
	    record->file->bytes[end - 1] != '\n')
		return error_set(job->err, "the struct at %s:%u does not have its lines to itself",
				 NODE_PLACE(record));
	if (!list_traits(job, record, &traits, &needs_debug))
		return false;
	patch_edit(job->patch, record->file, end, end, 0,
		   "\n%.*s/// Keeps a field on cache lines of its own.\n",
		   NODE_INDENTATION(record));
	if (traits.size)
		patch_edit(job->patch, record->file, end, end, 1, "%.*s#[derive(%s)]\n",
			   NODE_INDENTATION(record), buffer_text(&traits));
	patch_edit(job->patch, record->file, end, end, 2,
		   "%.*s#[repr(align(%u))]\n%.*s%sstruct %s<T>(%sT);\n", NODE_INDENTATION(record),
		   job->line_size, NODE_INDENTATION(record), access, wrapper, access);
	if (needs_debug)
		patch_edit(
			job->patch, record->file, end, end, 3,
			"\n%.*simpl<T: core::fmt::Debug> core::fmt::Debug for %s<T> {\n"
			"%.*s\tfn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {\n"
			"%.*s\t\tcore::fmt::Debug::fmt(&self.0, f)\n%.*s\t}\n%.*s}\n",
			NODE_INDENTATION(record), wrapper, NODE_INDENTATION(record),
			NODE_INDENTATION(record), NODE_INDENTATION(record),
			NODE_INDENTATION(record));
	return true;
}

/* Whether code at @node can see a field: a private one only from its module's folder or file. */
static bool can_see(const struct syntax_node *node, const struct syntax_node *field)
{
	const char *path = field->file->path, *name = basename(path);
	bool is_root = word_is_among(name, strlen(name), "mod.rs lib.rs main.rs");
	size_t length = is_root ? (size_t)(name - path) : strlen(path) - strlen(".rs");

	return node_child(field, "visibility_modifier") || !strncmp(node->file->path, path, length);
}

/* A field that is being wrapped. */
struct wrapped_field {
	const struct patch_job *job;
	const struct syntax_node *record, *field;
	const char *wrapper;
};

static bool in_doubt(const struct wrapped_field *wrapped, const struct syntax_node *name)
{
	return error_set(wrapped->job->err,
			 "the name %.*s at %s:%u may or may not mean the field to wrap",
			 NODE_TEXT(name), NODE_PLACE(name));
}

static bool names_record(const struct wrapped_field *wrapped, const struct syntax_node *type)
{
	if (node_says(type, "Self"))
		type = node_field(node_ancestor(type, "impl_item"), "type");
	while (node_is(type, "generic_type generic_type_with_turbofish"))
		type = node_field(type, "type");
	return node_same_text(type, node_field(wrapped->record, "name"));
}

/* In a literal, @name is given the value from @first to @last; or, if those are NULL, its namesake.
 */
static bool wrap_value(const struct wrapped_field *wrapped, const struct syntax_node *name,
		       const struct syntax_node *first, const struct syntax_node *last)
{
	struct patch *patch = wrapped->job->patch;

	if (name->file != wrapped->record->file ||
	    node_ancestor(name, "mod_item") != node_ancestor(wrapped->record, "mod_item"))
		return error_set(wrapped->job->err,
				 "the struct is also built at %s:%u, in another module",
				 NODE_PLACE(name));
	if (first) {
		patch_before(patch, first, "%s(", wrapped->wrapper);
		patch_edit(patch, last->file, last->end, last->end, 1, ")");
	} else {
		patch_after(patch, name, ": %s(%.*s)", wrapped->wrapper, NODE_TEXT(name));
	}
	return true;
}

/* A macro's arguments are only tokens. Of the macros, only vec! is known to take literals as they
 * are. */
static bool rewrite_token(const struct wrapped_field *wrapped, const struct syntax_node *name)
{
	const struct syntax_node *tokens = name->parent, *last = name->next;
	const struct syntax_node *macro =
		node_field(node_ancestor(name, "macro_invocation"), "macro");
	bool in_literal = node_says(tokens->child, "{") && node_says(name->previous, "{ ,") &&
			  names_record(wrapped, tokens->previous);

	if (node_says(name->previous, ".") && name->next && !strchr("(:", *node_text(name->next)))
		patch_after(wrapped->job->patch, name, ".0");
	if (!in_literal)
		return !node_says(name->next, ":") || in_doubt(wrapped, name);
	if (!node_says(macro, "vec"))
		return in_doubt(wrapped, name);
	if (!last || !node_says(last, ":"))
		return wrap_value(wrapped, name, NULL, NULL);
	for (; last->next && !node_says(last->next, ", }"); last = last->next)
		if (node_says(last->next, "< |"))
			return in_doubt(wrapped, name);
	return wrap_value(wrapped, name, name->next->next, last);
}

/* Without types, a use is known only by its name, so a pattern or a namesake leaves a doubt. */
static bool rewrite_use(const struct wrapped_field *wrapped, const struct syntax_node *name)
{
	const struct syntax_node *parent = name->parent, *value = node_field(parent, "value");

	if (node_is(parent, "token_tree"))
		return rewrite_token(wrapped, name);
	if (node_is(parent, "field_initializer shorthand_field_initializer") && name != value)
		return names_record(wrapped, node_field(parent->parent->parent, "name")) ?
			       wrap_value(wrapped, name, value, value) :
			       in_doubt(wrapped, name);
	if (node_has_role(name, "field") && !node_has_role(parent, "function"))
		patch_after(wrapped->job->patch, name, ".0");
	return parent == wrapped->field || !node_is(parent, "field_declaration field_pattern") ||
	       in_doubt(wrapped, name);
}

static bool wrap_field(const struct patch_job *job, const struct syntax_node *record,
		       const char *name, const char *wrapper)
{
	const struct syntax_node *field = find_field(record, name);
	const struct syntax_node *type = node_field(field, "type");
	struct wrapped_field wrapped = { job, record, field, wrapper };

	if (!type)
		return error_set(job->err, "the fields of the struct at %s:%u have no names",
				 NODE_PLACE(record));
	if (!parse_files_with(job, name))
		return false;
	patch_replace(job->patch, type, "%s<%.*s>", wrapper, NODE_TEXT(type));
	ARRAY_FOR_EACH(file, &job->project->files)
		FOR_EACH_NODE(node,
			      project_file_is_in(*file, LANGUAGE_RUST) ? (*file)->text.root : NULL)
			if (node_is(node,
				    "identifier field_identifier shorthand_field_identifier") &&
			    node_says(node, name) && can_see(node, field) &&
			    !rewrite_use(&wrapped, node))
				return false;
	return true;
}

static bool wrap_fields(const struct patch_job *job, const struct syntax_node *record,
			const char *name)
{
	const struct data_type *type = job->change->type;
	const char *wrapper = arena_printf(&job->project->arena, "%sLine", name);

	if (has_repr(record, "(C"))
		return error_set(job->err, "%s is repr(C), so other code may rely on its layout",
				 name);
	ARRAY_FOR_EACH(file, &job->project->files)
		if (project_file_is_in(*file, LANGUAGE_RUST) &&
		    project_file_has_word(*file, wrapper, strlen(wrapper)))
			return error_set(job->err, "the name %s, for a wrapper, is taken", wrapper);
	for (size_t i = 0; i < type->member_count; i++)
		if (job->change->moved[i] &&
		    !wrap_field(job, record, type->members[i].name, wrapper))
			return false;
	return declare_wrapper(job, record, wrapper);
}

bool patch_rust(const struct patch_job *job)
{
	const struct layout_change *change = job->change;

	if (change->kind != CHANGE_MEMBERS && change->kind != CHANGE_TYPE)
		return error_set(job->err, "the data needs a struct around it, and so a change to "
					   "each of its uses");
	const char *name = plain_name(change->type->name, &job->project->arena);
	const struct syntax_node *record =
		parse_files_with(job, name) ? find_struct(job, name) : NULL;

	if (!record || !project_check_age(record->file, &change->type->declared, job->err) ||
	    !check_uses_of_type(job, name))
		return false;
	ARRAY_PUSH(&job->patch->replanned, record);
	if (change->kind == CHANGE_MEMBERS)
		return wrap_fields(job, record, name);
	align_struct(job, record);
	return true;
}
