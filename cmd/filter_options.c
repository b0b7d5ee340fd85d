// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/filter_options.h"

#include "util/base/scoped.h"

enum {
	PID_LIMIT = (1 << 22) + 1 /* above the kernel's largest pid_max */
};

static bool add_ids(struct id_set *set, const char *value, int32_t limit, struct error *err)
{
	SCOPED(word_list) list = { 0 };

	if (!word_list_parse(&list, value, err))
		return false;
	ARRAY_FOR_EACH(word, &list.words)
		if (!id_set_parse(set, *word, limit, err))
			return false;
	return true;
}

/* Spaces separate too, as in the output of pidof and pgrep. */
static bool add_tasks(void *field, const char *value, struct error *err)
{
	SCOPED_FREE char *list = xstrdup(value);

	for (char *space = list; !strstr(list, "file://") && (space = strpbrk(space, " \t\n"));)
		*space = ',';
	return add_ids(field, list, PID_LIMIT, err);
}

static bool add_cpus(void *field, const char *value, struct error *err)
{
	return add_ids(field, value, CPU_LIMIT, err);
}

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
	{ "pid", 0, "LIST", "only these processes", add_tasks, AT(pids) },
	{ "tid", 0, "LIST", "only these threads", add_tasks, AT(tids) },
	{ "cpu", 'C', "LIST", "only these CPUs, such as 0-3,8", add_cpus, AT(cpus) },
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
