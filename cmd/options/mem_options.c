// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/options/mem_options.h"

#include "cmd/options/amount_setters.h"
#include "util/base/scoped.h"
#include "util/base/word_list.h"

enum {
	COLUMN_WIDTH_MAX = 10000
};

static bool set_field_list(void *field, const char *value, enum field_preference preference,
			   struct error *err)
{
	SCOPED(mem_fields) checked = { 0 };

	*(const char **)field = value;
	return mem_fields_parse(&checked, value + (*value == '+'), preference, err) &&
	       (checked.list.count || error_set(err, "the list is empty"));
}

static bool set_sort(void *field, const char *value, struct error *err)
{
	return set_field_list(field, value, PREFER_KEYS, err);
}

static bool set_fields(void *field, const char *value, struct error *err)
{
	return set_field_list(field, value, PREFER_MEASURES, err);
}

static bool set_ops(void *field, const char *value, struct error *err)
{
	static const char *const names[] = {
		[PERF_MEM_OP_LOAD] = "load", [PERF_MEM_OP_STORE] = "store"
	};
	SCOPED(word_list) list = { 0 };
	size_t op;

	if (!word_list_parse(&list, value, err))
		return false;
	ARRAY_FOR_EACH(word, &list.words) {
		if (!option_choose(*word, names, COUNT_OF(names), &op, err))
			return false;
		*(unsigned *)field |= op;
	}
	return true;
}

static bool set_relative(void *field, const char *value, struct error *err)
{
	static const char *const names[] = { [false] = "absolute", [true] = "relative" };
	size_t chosen;

	if (!option_choose(value, names, COUNT_OF(names), &chosen, err))
		return false;
	*(bool *)field = chosen;
	return true;
}

/* Of perf's words for a call graph, those that describe ours. */
static bool set_callers(void *field, const char *value, struct error *err)
{
	static const char *const names[] = { "none", "graph", "callee", "function", "percent" };
	SCOPED(word_list) list = { 0 };
	size_t chosen;

	*(bool *)field = true;
	word_list_split(&list, value ? value : "");
	ARRAY_FOR_EACH(word, &list.words) {
		if (!option_choose(*word, names, COUNT_OF(names), &chosen, err))
			return error_remedy(err,
					    "memprof has one form of call graph: use -g alone");
		*(bool *)field &= chosen != 0;
	}
	return true;
}

static bool set_separator(void *field, const char *value, struct error *err)
{
	*(const char **)field = strcmp(value, "\\t") != 0 ? value : "\t";
	if (!*value || strchr(value, '.'))
		return error_set(err, "a separator cannot be empty or hold a dot");
	return true;
}

static bool add_widths(void *field, const char *value, struct error *err)
{
	struct stdio_style *style = field;
	SCOPED(word_list) list = { 0 };
	unsigned width;

	if (!word_list_parse(&list, value, err))
		return false;
	ARRAY_FOR_EACH(word, &list.words) {
		if (!option_set_unsigned(&width, *word, err))
			return false;
		if (width > COLUMN_WIDTH_MAX)
			return error_set(err, "%u is above the limit of %d", width,
					 COLUMN_WIDTH_MAX);
		ARRAY_PUSH(&style->widths, width);
	}
	return true;
}

#define FIELD(name) offsetof(struct mem_options, name)
#define FLAG(name) option_set_flag, FIELD(name)

const struct option_spec mem_option_specs[] = {
	{ "sort", 's', "KEYS", "group by these, such as mem,sym; +KEYS adds to the default",
	  set_sort, FIELD(sort) },
	{ "fields", 'F', "FIELDS", "the columns, such as overhead,p99,cache,sym; +FIELDS adds",
	  set_fields, FIELD(fields) },
	{ "hierarchy", 'H', NULL, "nest the rows, with a level for each key", FLAG(hierarchy) },
	{ "type", 't', "TYPES", "only these accesses: load, store", set_ops, FIELD(ops) },
	{ "type-profile", 'T', NULL, "group by the type of the data", FLAG(type_profile) },
	{ "numa", 0, NULL, "local and remote accesses by object", FLAG(numa) },
	{ "phys-data", 'p', NULL, "add physical addresses", FLAG(phys_data) },
	{ "data-page-size", 0, NULL, "add the size of the data's page", FLAG(page_size) },
	{ "show-total-period", 0, NULL, "add each row's summed period", FLAG(show_period) },
	{ "show-cpu-utilization", 0, NULL, "add the overhead in the kernel and outside it",
	  FLAG(show_modes) },
	{ "hide-unresolved", 'U', NULL, "leave out samples whose code has no symbol",
	  FLAG(hide_unresolved) },
	{ "top", 0, "N", "show the first N rows of each event, or 'all'", option_set_top,
	  FIELD(top) },
	{ "percent-limit", 0, "PERCENT", "leave out rows with less overhead", option_set_percentage,
	  FIELD(least_share) },
	{ "percentage", 0, "BASE",
	  "of all samples (absolute, the default) or the filtered (relative)", set_relative,
	  FIELD(relative) },
	{ "call-graph", 'g', "[STYLE]", "show the callers of each row, unless STYLE is 'none'",
	  set_callers, FIELD(callers) },
	{ "max-stack", 0, "N", "follow call chains for at most N frames", option_set_unsigned,
	  FIELD(max_stack) },
	{ "time-quantum", 0, "TIME", "the step of the key 'time' (default 100ms)",
	  option_set_nanoseconds, FIELD(quantum_ns) },
	{ "ns", 0, NULL, "show times in nanoseconds", FLAG(nanoseconds) },
	{ "full-source-path", 0, NULL, "show source files with their folders", FLAG(full_paths) },
	{ "dump-raw-samples", 'D', NULL, "print a line for each sample instead", FLAG(dump) },
	{ "field-separator", 'x', "TEXT", "put TEXT between cells instead of aligning them",
	  set_separator, FIELD(style.separator) },
	{ "column-widths", 'w', "LIST", "the widths of the first columns; 0 fits the cells",
	  add_widths, FIELD(style) },
	{ "quiet", 'q', NULL, "print the rows alone", FLAG(style.quiet) },
	{ 0 },
};

void mem_options_fini(struct mem_options *options)
{
	ARRAY_FREE(&options->style.widths);
}
