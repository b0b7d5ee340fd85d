// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/options/filter_options.h"

#include "cmd/options/id_setters.h"

static bool add_names(void *field, const char *value, struct error *err)
{
	return word_list_parse(field, value, err);
}

static bool add_times(void *field, const char *value, struct error *err)
{
	return time_ranges_parse(field, value, err);
}

#define AT(member) offsetof(struct filter_options, selection.member)

const struct option_spec filter_option_specs[] = {
	{ "pid", 0, "LIST", "only these processes", option_add_tasks, AT(pids) },
	{ "tid", 0, "LIST", "only these threads", option_add_tasks, AT(tids) },
	{ "cpu", 'C', "LIST", "only these CPUs, such as 0-3,8", option_add_cpus, AT(cpus) },
	{ "comms", 'c', "LIST", "only these commands", add_names, AT(comms) },
	{ "dsos", 'd', "LIST", "only code in these objects, by name or path", add_names, AT(dsos) },
	{ "symbols", 'S', "LIST", "only code in these functions", add_names, AT(symbols) },
	{ "symbol-filter", 0, "TEXT", "only code in functions whose name holds TEXT",
	  option_set_text, AT(symbol_part) },
	{ "time", 0, "RANGES", "only START,STOP in seconds, or 10%/2, or 30%-40%", add_times,
	  AT(times) },
	{ 0 },
};

bool filter_options_apply(struct filter_options *options, struct recording *recording,
			  struct symbols *symbols, struct error *err)
{
	return selection_apply(&options->selection, recording, symbols, err);
}

void filter_options_fini(struct filter_options *options)
{
	selection_fini(&options->selection);
}
