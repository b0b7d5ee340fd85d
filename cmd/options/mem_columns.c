// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/options/mem_columns.h"

#include "util/base/scoped.h"

enum {
	DEFAULT_QUANTUM_NS = 100 * 1000 * 1000
};

#define LOAD_KEYS "local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked"

static const char *default_keys(const struct mem_options *options, enum sample_source source,
				bool as_perf)
{
	if (options->numa)
		return "object";
	if (source == SOURCE_NONE)
		return "comm,dso,symbol";
	if (source == SOURCE_SOFT && !as_perf)
		return options->type_profile ? "access,type" :
					       "access,sym,dso,symbol_daddr,dso_daddr";
	if (options->type_profile)
		return "mem,snoop,tlb,type";
	if (options->ops == PERF_MEM_OP_STORE)
		return "mem,sym,dso,symbol_daddr,dso_daddr,tlb,locked";
	if (options->phys_data || options->page_size)
		return LOAD_KEYS;
	return LOAD_KEYS ",local_ins_lat,local_p_stage_cyc";
}

static void add_words(struct buffer *list, const char *words)
{
	buffer_printf(list, "%s%s", list->size ? "," : "", words);
}

static bool replaces_default(const char *typed)
{
	return typed && *typed != '+';
}

/* As in perf, a list of fields is the whole table unless there are keys too. */
static void list_keys(struct buffer *list, const struct mem_options *options,
		      enum sample_source source, bool as_perf)
{
	bool fields_alone = replaces_default(options->fields) && !options->sort && !options->numa &&
			    !options->type_profile;

	if (!replaces_default(options->sort) && !fields_alone)
		add_words(list, default_keys(options, source, as_perf));
	if (options->sort)
		add_words(list, options->sort + (*options->sort == '+'));
	if (options->phys_data)
		add_words(list, "phys_daddr");
	if (options->page_size)
		add_words(list, "data_page_size");
	if (options->type_profile && !strstr(buffer_text(list), "type"))
		add_words(list, "type");
}

static void list_fields(struct buffer *list, const struct mem_options *options)
{
	if (replaces_default(options->fields))
		add_words(list, options->fields);
	else
		add_words(list, options->numa ? "remote,local,overhead" : "overhead");
	if (options->show_modes)
		add_words(list, "overhead_sys,overhead_us");
	if (!replaces_default(options->fields))
		add_words(list, options->numa ? "sample,numa" : "sample");
	if (options->show_period)
		add_words(list, "period");
	if (options->fields && *options->fields == '+')
		add_words(list, options->fields + 1);
}

bool mem_columns_choose(struct mem_columns *columns, const struct mem_options *options,
			const struct recording *recording, bool as_perf, struct error *err)
{
	SCOPED(buffer) field_list = { 0 };
	SCOPED(mem_fields) fields = { 0 };
	SCOPED(mem_fields) sort = { 0 };

	list_keys(&columns->sort_order, options, recording->source, as_perf);
	list_fields(&field_list, options);
	if (!mem_fields_parse(&sort, buffer_text(&columns->sort_order), PREFER_KEYS, err) ||
	    !mem_fields_parse(&fields, buffer_text(&field_list), PREFER_MEASURES, err))
		return false;
	if (!sort.list.count)
		add_words(&columns->sort_order, options->fields);
	columns->layout.quantum_ns = options->quantum_ns ? options->quantum_ns : DEFAULT_QUANTUM_NS;
	columns->layout.line_size = recording->machine.line_size;
	columns->layout.costing.by_period = recording->source == SOURCE_NONE;
	if (recording->source == SOURCE_SOFT)
		columns->layout.costing.timer_ns = sample_source_timer_ns(&recording->file);
	mem_layout_build(&columns->layout, &fields, &sort);
	return true;
}

void mem_columns_fini(struct mem_columns *columns)
{
	mem_layout_fini(&columns->layout);
	buffer_fini(&columns->sort_order);
}
