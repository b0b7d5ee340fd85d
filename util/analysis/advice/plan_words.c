// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/advice/plan_words.h"

#include <assert.h>
#include <inttypes.h>

#include "util/base/array.h"
#include "util/base/scoped.h"

static const char *const headings[REASON_COUNT] = {
	[REASON_ELEMENTS] = "give each element its own line",
	[REASON_ARRAY_START] =
		"the elements fill whole lines already, but the first starts inside one",
	[REASON_MEMBERS] = "move the members of $T apart",
	[REASON_STRUCT_START] = "its members are far enough apart once it starts a line",
	[REASON_LIBRARY] = "move your data away from the library's",
	[REASON_VARIABLES] = "give each variable its own line",
	[REASON_BLOCKS] = "give each block its own line",
	[REASON_OBJECTS] = "give each object its own line",
	[REASON_UNNAMED] = "keep what different threads use on separate lines",
};

/*
 * A language's words for each change. In them, $L is the line size, $T the type or element type,
 * $N the members or variables, $E the same with "each of" before several, $F the type's first
 * member, $A the array, $S where the block was allocated, $D where the type is declared, $P how
 * many numbers fill a line, and $Q one more.
 */
struct language_words {
	const char *changes[CHANGE_KIND_COUNT];
	const char *row; /* for CHANGE_ELEMENTS, where they are arrays themselves */
	const char *plain_type; /* for CHANGE_TYPE, where there is no $F to name */
	const char *new_block; /* for CHANGE_BLOCK, where operator new allocated it */
	const char *allocation; /* a sentence for where a type's alignment has grown */
};

#define RUNS                                                                                    \
	"give each thread a run of elements that starts and ends on a $L-byte line, or let it " \
	"work in a local variable and store the result once"

#define C_FAMILY_CHANGES                                                                          \
	[CHANGE_MEMBERS] = "put alignas($L) on $N",                                               \
	[CHANGE_ELEMENTS] = "in $A, replace $T with struct padded { alignas($L) $T value; }",     \
	[CHANGE_RUNS] = RUNS, [CHANGE_VARIABLE] = "put alignas($L) on $N",                        \
	[CHANGE_PADDED_VARIABLE] = "make $N the only member of a struct, with alignas($L) on it", \
	[CHANGE_BLOCK] = "allocate it$S with aligned_alloc($L, its size rounded up to a "         \
			 "multiple of $L)",                                                       \
	[CHANGE_UNNAMED] = "put alignas($L) on what each thread writes"

#define C_FAMILY_ROW "make a struct of a row of $A, and put alignas($L) on its member"

// NOLINTBEGIN(bugprone-suspicious-missing-comma): the long texts are split on purpose
static const struct language_words languages[] = {
	[LANGUAGE_C] = {
		{ C_FAMILY_CHANGES,
		  [CHANGE_TYPE] = "put alignas($L) on $F, the first member of $T$D" },
		.row = C_FAMILY_ROW,
		.plain_type = "declare $T$D with __attribute__((aligned($L)))",
		.allocation = "malloc and calloc no longer suffice for the type$S: use "
			      "aligned_alloc($L, size), and memset if it must be zero",
	},
	[LANGUAGE_CXX] = {
		{ C_FAMILY_CHANGES, [CHANGE_TYPE] = "declare $T$D with alignas($L)" },
		.row = C_FAMILY_ROW,
		.new_block = "allocate it$S with operator new(size, std::align_val_t($L)), its size "
			     "rounded up to a multiple of $L",
		.allocation = "malloc no longer suffices for the type; new and the standard containers "
			      "do, from C++17 on",
	},
	[LANGUAGE_RUST] = {
		{ [CHANGE_MEMBERS] = "wrap $E in a #[repr(align($L))] struct",
		  [CHANGE_TYPE] = "put #[repr(align($L))] on $T$D",
		  [CHANGE_ELEMENTS] = "in $A, replace $T with #[repr(align($L))] struct Padded($T)",
		  [CHANGE_RUNS] = RUNS,
		  [CHANGE_PADDED_VARIABLE] = "wrap $N in a #[repr(align($L))] struct",
		  [CHANGE_BLOCK] = "wrap what is allocated$S in a #[repr(align($L))] struct",
		  [CHANGE_UNNAMED] = "wrap what each thread writes in a #[repr(align($L))] struct" },
	},
	[LANGUAGE_GO] = {
		{ [CHANGE_MEMBERS] = "put a field _ [$L]byte before $E",
		  [CHANGE_TYPE] = "end $T with a field _ [$L]byte",
		  [CHANGE_ELEMENTS] = "in $A, replace $T with struct { value $T; _ [$L]byte }",
		  [CHANGE_RUNS] = RUNS,
		  [CHANGE_PADDED_VARIABLE] = "make $N a field of a struct, between two fields "
					     "_ [$L]byte",
		  [CHANGE_UNNAMED] = "put a field _ [$L]byte after what each goroutine writes" },
	},
	[LANGUAGE_FORTRAN] = {
		{ [CHANGE_MEMBERS] = "put an unused character(len=$L) component before $E",
		  [CHANGE_TYPE] = "end $T$D with an unused character(len=$L) component",
		  [CHANGE_ELEMENTS] = "give $A a new first dimension of $Q, and use only its "
				      "index 1",
		  [CHANGE_RUNS] = RUNS,
		  [CHANGE_PADDED_VARIABLE] = "make $N a component of a derived type, between two "
					     "components of character(len=$L)",
		  [CHANGE_UNNAMED] = "let each thread work on a private copy, as with a reduction "
				     "clause, or leave $L unused bytes after its part" },
		.row = "make the first dimension of $A longer by $P, and leave the new elements "
		       "unused",
	},
	[LANGUAGE_JAVA] = {
		{ [CHANGE_UNNAMED] = "put @jdk.internal.vm.annotation.Contended on each field that "
				     "one thread writes, compile with --add-exports "
				     "java.base/jdk.internal.vm.annotation=ALL-UNNAMED, and run with "
				     "-XX:-RestrictContended. In an array, leave $L unused bytes "
				     "between the threads' elements" },
	},
};

static const struct language_words kernel = {
	{ [CHANGE_MEMBERS] = "put ____cacheline_aligned_in_smp on $N",
	  [CHANGE_TYPE] = "put ____cacheline_aligned_in_smp on $T$D",
	  [CHANGE_ELEMENTS] = "in $A, wrap $T in a ____cacheline_aligned_in_smp struct",
	  [CHANGE_RUNS] = RUNS,
	  [CHANGE_VARIABLE] = "put ____cacheline_aligned_in_smp on $N",
	  [CHANGE_PADDED_VARIABLE] = "put __cacheline_aligned_in_smp on $N",
	  [CHANGE_BLOCK] = "take it$S from a cache with SLAB_HWCACHE_ALIGN and objects of at least "
			   "$L bytes",
	  [CHANGE_UNNAMED] = "put ____cacheline_aligned_in_smp on what each CPU writes" },
};
// NOLINTEND(bugprone-suspicious-missing-comma)

/* One change; or several that differ only in their variable, and make one sentence. */
struct worded_change {
	const struct layout_plan *plan;
	const struct layout_change *change;
	size_t count;
};

static const struct language_words *words_for(const struct worded_change *worded)
{
	const struct layout_change *change = worded->change;

	assert(change->language < COUNT_OF(languages));
	return worded->plan->in_kernel || (change->object && change->object->kind == OBJECT_SLAB) ?
		       &kernel :
		       &languages[change->language];
}

static const char *first_member(const struct data_type *type)
{
	return type->member_count && !type->members->bit_size ? type->members->name : NULL;
}

static const char *pattern_for(const struct worded_change *worded)
{
	const struct language_words *words = words_for(worded);
	const struct layout_change *change = worded->change;
	const char *special = NULL;

	if (change->kind == CHANGE_ELEMENTS && change->type->element->kind == TYPE_ARRAY)
		special = words->row;
	else if (change->kind == CHANGE_TYPE && !first_member(change->type))
		special = words->plain_type;
	else if (change->kind == CHANGE_BLOCK && change->object->allocator &&
		 !strncmp(change->object->allocator, "new", strlen("new")))
		special = words->new_block;
	if (special)
		return special;
	return words->changes[words->changes[change->kind] ? change->kind : CHANGE_UNNAMED];
}

static void append_names(struct buffer *out, const struct worded_change *worded,
			 const char *several)
{
	const struct layout_change *change = worded->change;
	SCOPED_ARRAY ARRAY(const char *) names = { 0 };

	for (size_t i = 0; change->moved && i < change->type->member_count; i++)
		if (change->moved[i])
			ARRAY_PUSH(&names, change->type->members[i].name);
	for (size_t i = 0; !change->moved && i < worded->count; i++)
		ARRAY_PUSH(&names, change[i].object->name);
	buffer_add_text(out, names.count > 1 ? several : "");
	for (size_t i = 0; i < names.count; i++)
		buffer_printf(out, "%s%s",
			      !i		  ? "" :
			      i + 1 < names.count ? ", " :
						    " and ",
			      names.items[i]);
}

static const char *array_name(const struct layout_change *change)
{
	if (change->holder && change->holder->name)
		return change->holder->name;
	return change->object->name ? change->object->name : "the array";
}

static bool is_unnamed(const struct data_type *type)
{
	return strstr(type->name, "{...}");
}

static const char *type_words(const struct layout_change *change)
{
	const struct data_type *type =
		change->type->kind == TYPE_ARRAY ? change->type->element : change->type;

	if (!is_unnamed(type))
		return type->name;
	bool is_variable = change->object->name && change->object->size == type->size;

	return change->kind == CHANGE_MEMBERS && is_variable ? change->object->name :
							       "the unnamed struct";
}

static void append_field(struct buffer *out, char field, const struct worded_change *worded)
{
	const struct layout_change *change = worded->change;
	const struct data_type *type = change->type;
	uint32_t line_size = worded->plan->line_size;

	if (field == 'L')
		buffer_printf(out, "%u", line_size);
	else if (field == 'N' || field == 'E')
		append_names(out, worded, field == 'E' ? "each of " : "");
	else if (field == 'S' && change->object->alloc_site)
		buffer_printf(out, " at %s", change->object->alloc_site);
	else if (field == 'T')
		buffer_add_text(out, type_words(change));
	else if (field == 'F')
		buffer_add_text(out, first_member(type));
	else if (field == 'A')
		buffer_add_text(out, array_name(change));
	else if (field == 'D' && type->declared_at)
		buffer_printf(out, " at %s", type->declared_at);
	else if (field == 'P' || field == 'Q')
		buffer_printf(out, "%" PRIu64,
			      (line_size - 1) / MAX(type_innermost(type)->size, 1) + 1 +
				      (field == 'Q'));
}

static void append_pattern(struct buffer *out, const char *pattern,
			   const struct worded_change *worded)
{
	for (const char *at = pattern; *at; at++) {
		if (*at == '$')
			append_field(out, *++at, worded);
		else
			buffer_add_u8(out, *at);
	}
}

static void append_cost(struct buffer *out, const struct worded_change *worded)
{
	enum change_reason reason = worded->change->reason;
	uint64_t before = 0, after = 0;
	const char *scope = worded->count > 1 ? " in all" : "";

	for (size_t i = 0; i < worded->count; i++) {
		before += worded->change[i].size_before;
		after += worded->change[i].size_after;
	}
	if (worded->change->type &&
	    (reason == REASON_ELEMENTS || reason == REASON_ARRAY_START || reason == REASON_OBJECTS))
		scope = " each";
	if (before && before == after)
		buffer_printf(out, " (still %" PRIu64 " bytes%s)", before, scope);
	else if (before)
		buffer_printf(out, " (%" PRIu64 " -> %" PRIu64 " bytes%s)", before, after, scope);
}

static void append_change(struct buffer *out, const struct worded_change *worded)
{
	const struct layout_change *change = worded->change;

	if (change->kind != CHANGE_RUNS) {
		append_pattern(out, headings[change->reason], worded);
		buffer_add_text(out, ": ");
	}
	append_pattern(out, pattern_for(worded), worded);
	if (change->kind != CHANGE_RUNS)
		append_cost(out, worded);
	buffer_add_text(out, ".");
}

static bool raises_alignment(const struct layout_change *change, uint32_t line_size)
{
	if (!change->type || change->kind == CHANGE_RUNS || change->type->alignment >= line_size)
		return false;
	/* Nothing else can have the type of a variable's own array, or of its struct without a
	 * name. */
	bool is_unique =
		change->kind == CHANGE_ELEMENTS ? !change->owner : is_unnamed(change->type);

	return !is_unique || !change->object->name;
}

static void append_allocation(struct buffer *out, const struct layout_plan *plan)
{
	for (size_t i = 0; i < plan->count; i++) {
		struct worded_change worded = { plan, &plan->changes[i], 1 };

		if (raises_alignment(worded.change, plan->line_size) &&
		    words_for(&worded)->allocation) {
			buffer_add_text(out, " Then ");
			append_pattern(out, words_for(&worded)->allocation, &worded);
			buffer_add_text(out, ".");
			return;
		}
	}
}

void plan_words_append(struct buffer *out, const struct layout_plan *plan)
{
	for (size_t first = 0, end; first < plan->count; first = end) {
		const struct layout_change *change = &plan->changes[first];

		end = first + 1;
		while (change->kind == CHANGE_VARIABLE && end < plan->count &&
		       plan->changes[end].kind == CHANGE_VARIABLE &&
		       plan->changes[end].reason == change->reason)
			end++;
		buffer_add_text(out, first ? " Also " : "");
		append_change(out, &(struct worded_change){ plan, change, end - first });
	}
	append_allocation(out, plan);
}
