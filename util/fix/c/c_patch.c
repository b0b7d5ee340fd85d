// SPDX-License-Identifier: GPL-2.0-only
/* C and C++: alignas on members, types and variables, at the places that the debug information
 * names. */
#include "util/base/scoped.h"
#include "util/fix/c/allocations.h"
#include "util/fix/c/array_slots.h"
#include "util/fix/c/preamble.h"

/* Indexes the file that declares @what. */
static const struct source_text *
open_declaration(struct c_index *index, const struct declaration_site *site, const char *what)
{
	const struct patch_job *job = index->job;
	struct project_file *file =
		project_locate(job->project, site, what, job->change->language, job->err);

	return file && c_index_add(index, file) ? &file->text : NULL;
}

static bool not_found(const struct patch_job *job, const char *what, const struct source_text *file,
		      uint32_t line)
{
	return error_set(job->err,
			 "%s:%u does not spell out %s: a macro declares it, or the source has "
			 "changed since the build",
			 file->path, line, what);
}

/* Whether a C compiler may read @file, which then needs a header for alignas, and has fewer forms.
 */
static bool may_be_c(const struct patch_job *job, const struct source_text *file)
{
	bool has_c_files = false, is_c_header = false;

	ARRAY_FOR_EACH(other, &job->project->files) {
		if ((*other)->language != LANGUAGE_C)
			continue;
		has_c_files |= !(*other)->is_header;
		is_c_header |= &(*other)->text == file;
	}
	return job->change->language == LANGUAGE_C || (has_c_files && is_c_header);
}

static void include_alignas(const struct patch_job *job, const struct source_text *file)
{
	if (may_be_c(job, file))
		preamble_include(job->patch, file, "stdalign.h");
}

struct declarator_list {
	ARRAY(const struct syntax_node *) list;
};

static bool is_listed(const struct declarator_list *names, const struct syntax_node *declarator)
{
	ARRAY_FOR_EACH(name, &names->list)
		if (*name == c_name_in(declarator))
			return true;
	return false;
}

/* Ends the declaration at @comma, and begins another of the same type for what follows it. */
static void split_at(const struct patch_job *job, const struct syntax_node *comma, bool is_aligned)
{
	const struct syntax_node *declaration = comma->parent, *next = node_next(comma);
	const struct syntax_node *first = node_field(declaration, "declarator");
	const struct syntax_node *last_specifier = first->previous;
	SCOPED_FREE char *alignment =
		is_aligned ? xasprintf("alignas(%u) ", job->line_size) : xstrdup("");
	int length = (int)(last_specifier->end - declaration->start);

	if (node_starts_line(declaration) && comma->next == next) {
		patch_edit(job->patch, comma->file, comma->start, next->start, 2, ";\n%.*s%s%.*s ",
			   NODE_INDENTATION(declaration), alignment, length,
			   node_text(declaration));
	} else {
		patch_replace(job->patch, comma, ";");
		patch_before(job->patch, next, "%s%.*s ", alignment, length,
			     node_text(declaration));
	}
}

/* alignas holds for every name in a declaration, so those of @names get one to themselves. */
static bool align_declaration(const struct patch_job *job, const struct syntax_node *declaration,
			      const struct declarator_list *names)
{
	const struct syntax_node *first = node_field(declaration, "declarator"), *before = first;
	const struct syntax_node *type = node_field(declaration, "type");
	bool can_split =
		!node_field(type, "body") && !node_is(declaration->parent, "for_statement");

	/* A macro that stands for whole members, on a line of its own, is taken for a part of the
	 * type. */
	if (node_child(declaration, "ERROR") || !type ||
	    (!node_field(type, "body") && !node_is(type, "qualified_identifier template_type") &&
	     memchr(node_text(type), '\n', type->end - type->start)))
		return error_set(job->err,
				 "the declaration at %s:%u cannot be parsed without its macros",
				 NODE_PLACE(declaration));
	if (is_listed(names, first))
		patch_before(job->patch, declaration, "alignas(%u) ", job->line_size);
	for (const struct syntax_node *node = first; node; node = node->next) {
		if (!node_is(node, ","))
			continue;
		const struct syntax_node *next = node_next(node);

		if (is_listed(names, before) || is_listed(names, next)) {
			if (!can_split)
				return error_set(job->err,
						 "the declaration at %s:%u has several names, and "
						 "cannot be split",
						 NODE_PLACE(declaration));
			split_at(job, node, is_listed(names, next));
		}
		before = next;
	}
	return true;
}

static bool is_declarator_name(const struct syntax_node *name)
{
	FOR_EACH_CHILD(declarator, c_declaration_of(name))
		if (node_has_role(declarator, "declarator") && c_name_in(declarator) == name)
			return true;
	return false;
}

/*
 * Whether the declaration around @name declares only that. A macro after the name, as in
 * `long hits GUARDED;`, confuses the parser about the parts, but not about the whole.
 */
static bool is_declared_alone(const struct syntax_node *name)
{
	const struct syntax_node *declaration = c_declaration_of(name);
	size_t before = declaration ? name->start - declaration->start : 0;

	return before && strcspn(node_text(declaration), "(,{=[\n") >= before &&
	       !node_child(declaration, ",") &&
	       !node_mentions(node_child(declaration, "ERROR"), ",");
}

static bool align_names(const struct patch_job *job, const struct declarator_list *names)
{
	ARRAY_FOR_EACH(name, &names->list) {
		const struct syntax_node *declaration = c_declaration_of(*name);

		if (is_declared_alone(*name))
			patch_before(job->patch, declaration, "alignas(%u) ", job->line_size);
		else if (!align_declaration(job, declaration, names))
			return false;
		include_alignas(job, declaration->file);
	}
	return true;
}

static bool is_before_macro(const struct syntax_node *name)
{
	const char *rest = name->file->bytes + name->end;

	while (*rest == '[')
		rest += strcspn(rest, "]") + (strchr(rest, ']') != NULL);
	rest += strspn(rest, " \t");
	return *rest == '_' || (*rest >= 'A' && *rest <= 'Z');
}

/* The name of a member, or of a variable if @record is NULL, that is declared on @line. */
static const struct syntax_node *find_name(const struct source_text *file,
					   const struct syntax_node *record, const char *name,
					   uint32_t line)
{
	FOR_EACH_NODE(node, record ? record : file->root) {
		if (!node_is(node, "identifier field_identifier type_identifier") ||
		    !node_says(node, name) || (line && node->line != line))
			continue;
		const struct syntax_node *declaration = c_declaration_of(node);

		if (node_is(declaration, record ? "field_declaration" : "declaration") &&
		    (!record || node_ancestor(node, C_RECORDS) == record) &&
		    (is_declarator_name(node) ||
		     (is_declared_alone(node) && is_before_macro(node))))
			return node;
	}
	return NULL;
}

static const struct syntax_node *find_member(const struct syntax_node *record,
					     const struct data_member *member)
{
	return member->name ? find_name(record->file, record, member->name, member->declared.line) :
			      NULL;
}

/* Of the records that begin on the type's line, the one that has the most of its members. */
static const struct syntax_node *find_record(const struct source_text *file,
					     const struct data_type *type)
{
	const struct syntax_node *found = NULL;
	size_t most = 0;

	FOR_EACH_NODE(node, file->root) {
		const struct syntax_node *body =
			node_is(node, C_RECORDS) ? node_field(node, "body") : NULL;
		size_t count = 0;

		if (!body || type->declared.line < node->line || type->declared.line > body->line)
			continue;
		for (size_t i = 0; i < type->member_count; i++)
			count += type->members[i].is_base || find_member(node, &type->members[i]);
		if (count > most) {
			found = node;
			most = count;
		}
	}
	return found;
}

static bool pragma_packs(const struct syntax_node *record)
{
	int depth = 0;

	FOR_EACH_NODE(node, record->file->root) {
		const struct syntax_node *words = node_field(node, "argument");

		if (node->start >= record->start || !node_is(node, "preproc_call") || !words ||
		    strncmp(node_text(words), "pack", strlen("pack")) != 0)
			continue;
		if (node_mentions(words, "pop"))
			depth = MAX(depth - 1, 0);
		else if (node_mentions(words, "push"))
			depth++;
		else
			depth = node_mentions(words, "()") ? 0 : MAX(depth, 1);
	}
	return depth;
}

static bool says_packed(const struct syntax_node *node)
{
	return node_mentions(node, "packed") && !node_has_role(node, "body") &&
	       !node_is(node, "comment");
}

/* A macro may stand for the attribute, so any word near the record that says so counts. */
static bool is_packed(const struct syntax_node *record)
{
	FOR_EACH_CHILD(child, record)
		if (says_packed(child))
			return true;
	FOR_EACH_CHILD(sibling,
		       node_is(record->parent, "declaration type_definition field_declaration") ?
			       record->parent :
			       NULL)
		if (sibling != record && says_packed(sibling))
			return true;
	return pragma_packs(record);
}

static bool has_packed_layout(const struct data_type *type)
{
	for (size_t i = 0; i < type->member_count; i++)
		if (type->members[i].alignment > type->alignment && !type->members[i].bit_size)
			return true;
	return false;
}

/* Another definition of the record would keep the old layout, for objects that both may use. */
static bool check_no_twin(const struct c_index *index, const struct syntax_node *record)
{
	const struct data_type *type = index->job->change->type;

	ARRAY_FOR_EACH(root, &index->roots) {
		FOR_EACH_NODE(node, (*root)->file == record->file ? NULL : *root) {
			bool is_twin = node_is(node, C_RECORDS) && node_field(node, "body") &&
				       node_same_text(node_field(node, "name"),
						      node_field(record, "name"));

			for (size_t i = 0; is_twin && i < type->member_count; i++)
				is_twin = !type->members[i].name ||
					  find_name(node->file, node, type->members[i].name, 0);
			if (is_twin && !c_defines_main(index, node->file))
				return error_set(index->job->err, "%s is defined again at %s:%u",
						 type->name, NODE_PLACE(node));
		}
	}
	return true;
}

static bool align_members(const struct patch_job *job, const struct syntax_node *record)
{
	const struct layout_change *change = job->change;
	SCOPED_ARRAY struct declarator_list names = { 0 };

	for (size_t i = 0; i < change->type->member_count; i++) {
		const struct data_member *member = &change->type->members[i];

		if (change->moved ? !change->moved[i] : i > 0)
			continue;
		const struct syntax_node *name = find_member(record, member);

		if (!name)
			return not_found(job, member->name, record->file, member->declared.line);
		ARRAY_PUSH(&names.list, name);
	}
	return align_names(job, &names);
}

static bool align_record(const struct patch_job *job, const struct syntax_node *record)
{
	const struct data_member *first = job->change->type->members;

	if (!may_be_c(job, record->file))
		patch_after(job->patch, record->child, " alignas(%u)", job->line_size);
	else if (first->bit_size || !find_member(record, first))
		patch_after(job->patch, record->child, " __attribute__((aligned(%u)))",
			    job->line_size);
	else
		return align_members(job, record);
	return true;
}

static bool patch_type(struct c_index *index)
{
	const struct patch_job *job = index->job;
	const struct data_type *type = job->change->type;
	const struct source_text *file = open_declaration(index, &type->declared, type->name);
	const struct syntax_node *record = file ? find_record(file, type) : NULL;

	if (!record)
		return file && not_found(job, type->name, file, type->declared.line);
	if (!c_index_grow(index, record) || !check_no_twin(index, record))
		return false;
	ARRAY_FOR_EACH(grown, &index->grown)
		if (is_packed(*grown) || (*grown == record && has_packed_layout(type)))
			return error_set(job->err, "the type at %s:%u is packed",
					 NODE_PLACE(*grown));
	ARRAY_PUSH(&job->patch->replanned, record);
	return (job->change->moved ? align_members : align_record)(job, record) &&
	       (type->alignment >= job->line_size || allocations_follow_type(index));
}

static const struct syntax_node *find_variable(struct c_index *index)
{
	const struct line_object *object = index->job->change->object;
	const struct source_text *file = open_declaration(index, &object->declared, object->name);
	const char *word = plain_name(object->name, &index->job->project->arena);
	const struct syntax_node *name =
		file ? find_name(file, NULL, word, object->declared.line) : NULL;
	const struct syntax_node *storage =
		node_child(c_declaration_of(name), "storage_class_specifier");

	if (name && !node_says(storage, "extern"))
		return name;
	if (file)
		not_found(index->job, object->name, file, object->declared.line);
	return NULL;
}

/* The variables of a plan may share a declaration, which must be split once for all of them. */
static bool patch_variable(struct c_index *index)
{
	const struct patch_job *job = index->job;
	const struct syntax_node *name = find_variable(index);
	SCOPED_ARRAY struct declarator_list names = { 0 };

	FOR_EACH_CHILD(declarator, c_declaration_of(name)) {
		for (size_t i = 0; node_has_role(declarator, "declarator") && i < job->plan->count;
		     i++) {
			const struct layout_change *other = &job->plan->changes[i];

			if (other->kind == CHANGE_VARIABLE &&
			    node_says(c_name_in(declarator),
				      plain_name(other->object->name, &job->project->arena)))
				ARRAY_PUSH(&names.list, c_name_in(declarator));
		}
	}
	if (name && !names.list.count)
		ARRAY_PUSH(&names.list, name);
	return name && align_names(job, &names);
}

static bool patch_elements(struct c_index *index)
{
	const struct layout_change *change = index->job->change;

	if (change->owner || !change->object->name ||
	    type_innermost(change->type)->kind == TYPE_POINTER)
		return error_set(
			index->job->err,
			"the elements need a struct around them, and so a change to each of "
			"their uses, which cannot all be found");
	const struct syntax_node *name = find_variable(index);

	if (!name || !array_slots_patch(index, name))
		return false;
	include_alignas(index->job, name->file);
	return true;
}

static bool patch_block(struct c_index *index)
{
	const struct declaration_site *site = &index->job->change->object->declared;
	const struct source_text *file = open_declaration(index, site, "the allocation");

	return file && allocations_align_at(index, file, site->line);
}

bool patch_c(const struct patch_job *job)
{
	SCOPED(c_index) index = { job };

	switch (job->change->kind) {
	case CHANGE_MEMBERS:
	case CHANGE_TYPE:
		return patch_type(&index);
	case CHANGE_VARIABLE:
		return patch_variable(&index);
	case CHANGE_ELEMENTS:
		return patch_elements(&index);
	case CHANGE_BLOCK:
		return patch_block(&index);
	default:
		return error_set(job->err,
				 "%s needs a struct around it, and so a change to each of its uses",
				 job->change->object->name);
	}
}
