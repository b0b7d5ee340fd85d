// SPDX-License-Identifier: GPL-2.0-only
/*
 * A type that is aligned to a line must not come from malloc(), in this run or any other, so the
 * recorded allocations are not enough. The sources are searched from both ends:
 *
 *	size_t size = n * sizeof(struct slot);		every sizeof must lead to a known call
 *	struct slot *slots = xmalloc(size);		every pointer must come from such a call
 *
 * A call of the C library is replaced. One of the project's own functions is followed, if it only
 * returns what such calls give it. Anything else leaves a doubt, and so no patch.
 */
#include "util/fix/c/allocations.h"

#include "util/base/scoped.h"
#include "util/fix/c/preamble.h"

enum {
	MAX_FOLLOWED = 8
};

/* Functions that take a size and do not allocate; and those that carry the bytes elsewhere. */
#define SIZE_USERS                                                                                \
	"memset memcpy memmove memcmp bzero explicit_bzero qsort qsort_r bsearch printf fprintf " \
	"snprintf munmap madvise mprotect mlock munlock __builtin_memset __builtin_memcpy"
#define SIZE_EXPORTERS \
	"read write pread pwrite fread fwrite send recv sendto recvfrom ftruncate shmget mmap"
#define LINE_ALLOCATORS "aligned_alloc posix_memalign memalign _mm_malloc"

/* The standard templates that respect their arguments' alignment. */
#define STANDARD_TEMPLATES                                                                        \
	"array vector deque list forward_list map multimap unordered_map unordered_multimap set " \
	"unordered_set queue stack pair tuple optional variant unique_ptr shared_ptr weak_ptr "   \
	"make_unique make_shared span reference_wrapper initializer_list function atomic "        \
	"enable_shared_from_this static_cast reinterpret_cast const_cast dynamic_cast"

struct allocation_search {
	struct c_index *index;
	const struct patch_job *job;
	ARRAY(const struct syntax_node *)
	aligned; /* calls and variables that were followed */
	const struct syntax_node *cxx_allocation; /* a use of new, or of a container */
};

static void allocation_search_fini(struct allocation_search *search)
{
	ARRAY_FREE(&search->aligned);
}

static bool is_aligned(const struct allocation_search *search, const struct syntax_node *node)
{
	ARRAY_FOR_EACH(known, &search->aligned)
		if (*known == node)
			return true;
	return false;
}

static bool refuse(const struct allocation_search *search, const struct syntax_node *node,
		   const char *what)
{
	return error_set(search->job->err, "the data must start a line, and %s:%u %s",
			 NODE_PLACE(node), what);
}

static const struct syntax_node *callee_of(const struct syntax_node *call)
{
	return c_name_in(node_field(call, "function"));
}

static const char *producer_of(const struct layout_change *change)
{
	const char *producer =
		(change->type ? type_innermost(change->type)->declared : change->object->declared)
			.producer;

	return producer ? producer : "";
}

/* aligned_alloc() came with C11. */
static bool lacks_aligned_alloc(const struct layout_change *change)
{
	const char *producer = producer_of(change);

	return strstr(producer, "GNU C89 ") || strstr(producer, "GNU C99 ");
}

/* A header's helpers carry its name, since another header or its user may get them too. */
static const char *helper_suffix(const struct allocation_search *search,
				 const struct source_text *file)
{
	const char *name = basename(file->path);
	size_t length =
		strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");

	ARRAY_FOR_EACH(known, &search->job->project->files)
		if (&(*known)->text == file && (*known)->is_header)
			return arena_printf(&search->job->project->arena, "_lines_%.*s",
					    (int)length, name);
	return "_lines";
}

static bool lacks_helper(const struct source_text *file, const char *name, const char *suffix)
{
	SCOPED_FREE char *definition = xasprintf("*%s%s(", name, suffix);

	return !memmem(file->bytes, file->size, definition, strlen(definition));
}

static void add_malloc_helper(const struct patch_job *job, const struct source_text *file,
			      const char *suffix)
{
	uint32_t at = preamble_end(file), line = job->line_size;

	patch_edit(job->patch, file, at, at, 1,
		   "\n/* Like malloc(), but the block has its cache lines to itself. */\n"
		   "static inline void *malloc%s(size_t size)\n{\n"
		   "\tsize_t rounded = (size + %u) / %u * %u;\n",
		   suffix, line - 1, line, line);
	patch_edit(job->patch, file, at, at, 2,
		   lacks_aligned_alloc(job->change) ?
			   "\tvoid *block;\n\n\treturn rounded < size || "
			   "posix_memalign(&block, %u, rounded) ? NULL : block;\n}\n" :
			   "\n\treturn rounded < size ? NULL : aligned_alloc(%u, rounded);\n}\n",
		   line);
}

/* Has @call, of malloc(), calloc() or realloc(), use a like function that takes whole lines. */
static void call_helper(const struct allocation_search *search, const struct syntax_node *call)
{
	const struct patch_job *job = search->job;
	const struct syntax_node *callee = callee_of(call);
	const struct source_text *file = call->file;
	const char *suffix = helper_suffix(search, file);
	uint32_t at = preamble_end(file);

	patch_replace(job->patch, node_field(call, "function"), "%.*s%s", NODE_TEXT(callee),
		      suffix);
	preamble_include(job->patch, file, "stdlib.h");
	if (lacks_helper(file, "malloc", suffix))
		add_malloc_helper(job, file, suffix);
	if (!node_says(callee, "malloc"))
		preamble_include(job->patch, file, "string.h");
	if (node_says(callee, "calloc") && lacks_helper(file, "calloc", suffix))
		patch_edit(job->patch, file, at, at, 3,
			   "\nstatic inline void *calloc%s(size_t count, size_t size)\n{\n"
			   "\tvoid *block = size && count > (size_t)-1 / size ? NULL : "
			   "malloc%s(count * size);\n\n"
			   "\treturn block ? memset(block, 0, count * size) : NULL;\n}\n",
			   suffix, suffix);
	/* Only realloc() knows how much of the old block there is to copy. */
	if (node_says(callee, "realloc") && lacks_helper(file, "realloc", suffix))
		patch_edit(
			job->patch, file, at, at, 4,
			"\nstatic inline void *realloc%s(void *old, size_t size)\n{\n"
			"\tvoid *block = malloc%s(size);\n"
			"\tvoid *resized = block ? realloc(old, size) : NULL;\n\n"
			"\tif (!resized) {\n\t\tfree(block);\n\t\treturn NULL;\n\t}\n"
			"\tmemcpy(block, resized, size);\n\tfree(resized);\n\treturn block;\n}\n",
			suffix, suffix);
}

static struct c_type measured_type(const struct c_index *index, const struct syntax_node *size)
{
	return c_type_of(index, node_last(size));
}

/* Whether @size is surely a multiple of a grown type's size, as aligned_alloc() demands. */
static bool is_whole_lines(const struct c_index *index, const struct syntax_node *size)
{
	size = c_without_casts(size);
	if (node_is(node_field(size, "operator"), "*") && node_is(size, "binary_expression"))
		return is_whole_lines(index, node_field(size, "left")) ||
		       is_whole_lines(index, node_field(size, "right"));
	return node_is(size, "sizeof_expression") &&
	       c_is_grown(index, measured_type(index, size)) &&
	       !measured_type(index, size).is_guess;
}

/* Raises a number that is less than a line. False if @number is none. */
static bool raise_alignment(const struct patch_job *job, const struct syntax_node *number)
{
	if (!node_is(number, "number_literal"))
		return false;
	if (strtoul(node_text(number), NULL, 0) < job->line_size)
		patch_replace(job->patch, number, "%u", job->line_size);
	return true;
}

/* Where an allocation is reached: a call, and the calls of wrappers that led to it. */
struct wrapper_chain {
	const struct syntax_node *call;
	const struct wrapper_chain *caller; /* or NULL */
	int depth;
};

/* For a constant from outside the folder, such as CK_MD_CACHELINE, which is taken to be 64 or more.
 */
static bool is_named_line(const struct syntax_node *name)
{
	return node_mentions(name, "cacheline") || node_mentions(name, "cache_line") ||
	       node_mentions(name, "page_size");
}

static bool check_alignment(struct allocation_search *search, const struct wrapper_chain *chain,
			    size_t position)
{
	const struct syntax_node *alignment = c_without_casts(c_argument(chain->call, position));
	bool is_name = node_is(alignment, "identifier");
	const struct syntax_node *parameter =
		is_name ? c_declaration_of(c_local_of(alignment)) : NULL;

	if (parameter && node_is(parameter, "parameter_declaration") && chain->caller) {
		for (position = 0; (parameter = parameter->previous);)
			position += node_is(parameter, "parameter_declaration");
		return check_alignment(search, chain->caller, position);
	}
	if (node_is(alignment, "alignof_expression") &&
	    c_is_grown(search->index, measured_type(search->index, alignment)))
		return true;
	const struct syntax_node *macro =
		is_name ? c_index_definition(search->index, alignment, NULL) : NULL;
	const struct syntax_node *value =
		node_is(macro, "preproc_def") ? node_field(macro, "value") : NULL;

	if (value ? strtoul(node_text(value) + (*node_text(value) == '('), NULL, 0) >=
			    search->job->line_size :
		    is_name && is_named_line(alignment) && search->job->line_size <= 64)
		return true;
	return raise_alignment(search->job, alignment) ||
	       refuse(search, chain->call, "asks for an alignment that may be less");
}

static bool align_call(struct allocation_search *search, const struct syntax_node *call,
		       const struct wrapper_chain *caller);

static bool is_null(const struct syntax_node *value)
{
	return node_says(value, "0 NULL nullptr");
}

/* The x of `failed ? NULL : x`; any other value itself. */
static const struct syntax_node *unless_null(const struct syntax_node *value)
{
	const struct syntax_node *yes = node_field(value, "consequence"),
				 *no = node_field(value, "alternative");

	return is_null(yes) ? c_without_casts(no) : is_null(no) ? c_without_casts(yes) : value;
}

/* Aligns all that the local variable @name is given. */
static bool align_variable(struct allocation_search *search, const struct syntax_node *name,
			   const struct wrapper_chain *caller)
{
	FOR_EACH_NODE(use, node_ancestor(name, "function_definition")) {
		if (!node_is(use, "identifier") || !node_same_text(use, name))
			continue;
		const struct syntax_node *value = NULL, *parent = use->parent;

		if (use == name)
			value = node_field(node_ancestor(use, "init_declarator declaration"),
					   "value");
		else if (node_is(parent, "assignment_expression") && node_has_role(use, "left"))
			value = node_is(node_field(parent, "operator"), "=") ?
					node_field(parent, "right") :
					parent;
		else if (node_is(parent, "update_expression"))
			value = parent;
		else if (node_is(parent, "pointer_expression") && node_is(parent->child, "&"))
			value = c_call_taking(c_with_casts(parent));
		value = c_without_casts(value);
		if (value && !is_null(value) && !align_call(search, value, caller))
			return false;
	}
	return true;
}

/* Aligns all that the function @wrapper may return. */
static bool align_wrapper(struct allocation_search *search, const struct syntax_node *wrapper,
			  const struct wrapper_chain *caller)
{
	size_t calls = search->aligned.count, edits = search->job->patch->edits.count;

	FOR_EACH_NODE(node, wrapper) {
		const struct syntax_node *value = node_is(node, "return_statement") ?
							  c_without_casts(node_first(node)) :
							  NULL;

		value = unless_null(value);
		if (node_says(callee_of(value), "memset"))
			value = c_without_casts(c_argument(value, 0));
		const struct syntax_node *local =
			node_is(value, "identifier") ? c_local_of(value) : NULL;

		if (value && !is_null(value) &&
		    !(local ? align_variable(search, local, caller) :
			      align_call(search, value, caller)))
			return false;
	}
	if (search->aligned.count == calls)
		return refuse(search, wrapper,
			      "is given its size, and allocates in a way of its own");
	if (search->job->patch->edits.count > edits)
		notes_remark(&search->job->patch->notes,
			     "%.*s() at %s:%u now gives whole lines to its other callers too.",
			     NODE_TEXT(c_name_in(wrapper)), NODE_PLACE(wrapper));
	return true;
}

static bool align_call(struct allocation_search *search, const struct syntax_node *call,
		       const struct wrapper_chain *caller)
{
	const struct patch_job *job = search->job;
	const struct syntax_node *callee = callee_of(call);
	struct wrapper_chain chain = { call, caller, caller ? caller->depth + 1 : 0 };

	if (!callee || chain.depth > MAX_FOLLOWED)
		return refuse(search, call, "gets memory in a way that cannot be followed");
	ARRAY_PUSH(&search->aligned, call);
	if (node_says(callee, "mmap valloc VirtualAlloc") || node_mentions(callee, "alloc_lines"))
		return true;
	if (node_says(callee, LINE_ALLOCATORS))
		return check_alignment(search, &chain,
				       node_says(callee, "posix_memalign _mm_malloc"));
	if (node_says(callee, "malloc") && is_whole_lines(search->index, c_argument(call, 0)) &&
	    !lacks_aligned_alloc(job->change)) {
		patch_replace(job->patch, callee, "aligned_alloc");
		patch_before(job->patch, c_argument(call, 0), "%u, ", job->line_size);
		if (!node_is(callee->parent, "qualified_identifier"))
			preamble_include(job->patch, call->file, "stdlib.h");
		return true;
	}
	if (node_says(callee, "malloc calloc realloc")) {
		call_helper(search, call);
		return true;
	}
	const struct syntax_node *definition = c_index_definition(search->index, callee, NULL);

	if (!definition)
		return refuse(
			search, call,
			"calls a function that may allocate it, and whose source is not here");
	for (; definition; definition = c_index_definition(search->index, callee, definition)) {
		if (!node_is(definition, "function_definition"))
			return refuse(search, call, "may allocate it through a macro");
		if (!align_wrapper(search, definition, &chain))
			return false;
	}
	return true;
}

static bool follow_size(struct allocation_search *search, const struct syntax_node *size,
			int depth);

static bool follow_size_variable(struct allocation_search *search, const struct syntax_node *target,
				 int depth)
{
	const struct syntax_node *local = node_is(target, "identifier") ? c_local_of(target) : NULL;

	if (!local || depth > MAX_FOLLOWED)
		return refuse(search, target, "keeps its size for a use that cannot be followed");
	if (is_aligned(search, local))
		return true;
	ARRAY_PUSH(&search->aligned, local);
	FOR_EACH_NODE(use, node_ancestor(local, "function_definition")) {
		bool is_set =
			node_has_role(use, "left") && node_is(use->parent, "assignment_expression");

		if (c_is_use_of(use, local) && !is_set && !follow_size(search, use, depth + 1))
			return false;
	}
	return true;
}

static bool follow_size_into(struct allocation_search *search, const struct syntax_node *call)
{
	const struct syntax_node *callee = callee_of(call);

	if (node_says(callee, SIZE_EXPORTERS))
		notes_warn(
			&search->job->patch->notes,
			"%s:%u passes the data to %.*s(): what is on the other side must get the "
			"new layout too.",
			NODE_PLACE(call), NODE_TEXT(callee));
	if (node_says(callee, SIZE_USERS " " SIZE_EXPORTERS) && !node_says(callee, "mmap"))
		return true;
	return align_call(search, call, NULL);
}

static bool is_assertion(const struct syntax_node *node)
{
	return node_is(node, "static_assert_declaration") ||
	       node_mentions(callee_of(node), "assert");
}

/* Follows a value that is computed from a grown type's size to where it is used. */
static bool follow_size(struct allocation_search *search, const struct syntax_node *size, int depth)
{
	for (const struct syntax_node *above = size; above; above = above->parent)
		if (is_assertion(above))
			return error_set(search->job->err, "%s:%u asserts what the size is",
					 NODE_PLACE(above));
	for (size = c_with_casts(size);
	     node_is(size->parent, "binary_expression conditional_expression");
	     size = c_with_casts(size->parent)) {
		const struct syntax_node *sign = node_field(size->parent, "operator");

		/* These give a count or a truth, which is the same for any layout. */
		if (node_is(sign, "== != < > <= >= <<") ||
		    (node_is(sign, "/") &&
		     node_is(c_without_casts(node_field(size->parent, "right")),
			     "sizeof_expression")))
			return true;
	}
	if (c_call_taking(size))
		return follow_size_into(search, c_call_taking(size));
	if (c_target_of(size))
		return follow_size_variable(search, c_target_of(size), depth);
	return refuse(search, size, "uses its size in a way that cannot be followed");
}

/* Checks a value that becomes a pointer to a grown type, once all sizes have been followed. */
static bool check_source(struct allocation_search *search, const struct syntax_node *value)
{
	const struct c_index *index = search->index;

	value = c_without_casts(value);
	struct c_type type = c_type_of(index, value);
	const struct syntax_node *callee = callee_of(value);
	bool is_bytes = node_is(type.base, "primitive_type sized_type_specifier") &&
			!node_says(type.base, "void") && type.steps[0];

	if (c_points_to_grown(index, type) || c_is_grown(index, type) || is_aligned(search, value))
		return true;
	if (node_mentions(callee, "alloc") || node_mentions(callee, "new") ||
	    node_says(callee, LINE_ALLOCATORS " mmap sbrk"))
		return refuse(search, value, "allocates it with a size that will not grow with it");
	if (is_bytes || node_is(value, "binary_expression"))
		return refuse(search, value, "places it at an address of the program's own making");
	return true;
}

static bool check_macro(struct allocation_search *search, const struct syntax_node *call)
{
	const struct syntax_node *callee = callee_of(call);
	bool takes_grown = false;

	FOR_EACH_CHILD(argument, node_field(call, "arguments")) {
		struct c_type type = c_type_of(search->index, argument);

		takes_grown |=
			c_is_grown(search->index, type) || c_points_to_grown(search->index, type) ||
			(node_is(argument, "ERROR") && c_text_names_grown(search->index, argument));
	}
	if (!takes_grown || !callee || is_aligned(search, call) ||
	    node_says(callee, SIZE_USERS " free"))
		return true;
	const struct syntax_node *macro = c_index_definition(search->index, callee, NULL);
	const struct syntax_node *body =
		node_is(macro, "preproc_function_def") ? node_field(macro, "value") : NULL;

	return !(node_mentions(body, "alloc") && node_mentions(body, "sizeof")) ||
	       refuse(search, call, "may allocate it through a macro");
}

static bool check_template(struct allocation_search *search, const struct syntax_node *arguments)
{
	const struct syntax_node *name = c_name_in(arguments->parent);

	FOR_EACH_CHILD(argument, arguments) {
		if (!c_is_grown(search->index, c_type_of(search->index, argument)))
			continue;
		if (!node_says(name, STANDARD_TEMPLATES) || node_mentions(arguments, "alloc"))
			return refuse(search, arguments,
				      "gives it to a template that may allocate it");
		if (!node_says(name, "array pair tuple optional variant span"))
			search->cxx_allocation = arguments;
	}
	return true;
}

static bool check_node(struct allocation_search *search, const struct syntax_node *node)
{
	const struct c_index *index = search->index;

	if (node_is(node, "preproc_arg ERROR"))
		return !(node_mentions(node, "sizeof") || node_mentions(node, "alloc")) ||
		       !c_text_names_grown(index, node) ||
		       refuse(search, node,
			      "may allocate it in a macro, or in code that cannot be parsed");
	if (node_is(node, "template_argument_list"))
		return check_template(search, node);
	if (node_is(node, "new_expression") && c_points_to_grown(index, c_type_of(index, node))) {
		const struct syntax_node *place = node_field(node, "placement");

		search->cxx_allocation = node;
		return !place || node_mentions(place, "nothrow") ||
		       refuse(search, node, "builds it in memory of the program's own");
	}
	if (node_is(node, "operator_name") && node_mentions(node, "new") &&
	    c_is_grown(index, (struct c_type){ node_ancestor(node, C_RECORDS) }))
		return refuse(search, node, "gives it an operator new of its own");
	/* A declaration may not ask for less than its type has. */
	if (node_is(node, "alignas_qualifier") &&
	    c_is_grown(index, c_type_of(index, c_name_in(c_declaration_of(node)))) &&
	    !node_is(node->parent, C_RECORDS))
		raise_alignment(search->job, node_first(node));
	if (node_is(node, "call_expression") && !c_operand_of_cast(node) &&
	    !check_macro(search, node))
		return false;
	bool is_converted =
		(c_operand_of_cast(node) && !node_is(node, "parenthesized_expression") &&
		 c_points_to_grown(index, c_type_of(index, node))) ||
		(c_target_of(node) &&
		 c_points_to_grown(index, c_type_of(index, c_target_of(node))));

	return !is_converted || check_source(search, node);
}

/* Before C++17, new and the containers ignore alignment. Only gcc says which standard it used. */
static bool require_aligned_new(const struct allocation_search *search)
{
	const struct syntax_node *use = search->cxx_allocation;
	const char *producer = producer_of(search->job->change), *gcc = strstr(producer, "GNU C++");
	unsigned long year = gcc ? strtoul(gcc + strlen("GNU C++"), NULL, 10) : 0;

	if (!use || strstr(producer, "-faligned-new") || (year >= 17 && year < 98))
		return true;
	if (gcc)
		return refuse(search, use,
			      "allocates it with new, which sees to that only from C++17 on");
	const struct source_text *file = search->index->grown.items[0]->file;
	uint32_t at = preamble_end(file);

	patch_edit(
		search->job->patch, file, at, at, 5,
		"\n#if defined(__cplusplus) && !defined(__cpp_aligned_new)\n"
		"#error \"types that are aligned to a cache line need C++17, or -faligned-new\"\n"
		"#endif\n");
	return true;
}

bool allocations_follow_type(struct c_index *index)
{
	SCOPED(allocation_search) search = { index, index->job };
	/* Following a call adds files, which cannot name a grown type or they would be here. */
	size_t count = index->roots.count;

	for (size_t i = 0; i < count; i++) {
		const struct syntax_node *root = index->roots.items[i];

		FOR_EACH_NODE(node, root)
			if (node_is(node, "sizeof_expression") &&
			    c_is_grown(index, measured_type(index, node)) &&
			    !follow_size(&search, node, 0))
				return false;
	}
	for (size_t i = 0; i < count; i++) {
		const struct syntax_node *root = index->roots.items[i];

		FOR_EACH_NODE(node, root)
			if (!check_node(&search, node))
				return false;
	}
	return require_aligned_new(&search);
}

bool allocations_align_at(struct c_index *index, const struct source_text *file, uint32_t line)
{
	SCOPED(allocation_search) search = { index, index->job };
	const struct syntax_node *found = NULL;

	FOR_EACH_NODE(node, file->root) {
		if (node->line != line || !node_is(node, "call_expression") ||
		    !node_mentions(callee_of(node), "alloc"))
			continue;
		if (found)
			return refuse(&search, node, "has more than one allocation");
		found = node;
	}
	if (!found)
		return error_set(index->job->err, "%s:%u has no call that could be aligned",
				 file->path, line);
	return align_call(&search, found, NULL);
}
