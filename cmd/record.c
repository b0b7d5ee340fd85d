// SPDX-License-Identifier: GPL-2.0-only
/* `record`, `mem record` and `c2c record`. */
#include "arch/arch.h"
#include "cmd/options/heap_options.h"
#include "cmd/options/id_setters.h"
#include "cmd/options/record_options.h"
#include "cmd/record_plan.h"
#include "util/base/scoped.h"

struct record_settings {
	struct record_options record;
	struct heap_options heap;
	struct output_options output;
	bool dry_run;
	unsigned verbose;
};

#define SETTING(member) offsetof(struct record_settings, member)

static const struct option_spec own_specs[] = {
	{ "dry-run", 0, NULL, "show the events, and open none", option_set_flag, SETTING(dry_run) },
	{ "verbose", 'v', NULL, NULL, option_count_flag, SETTING(verbose) },
	{ "force", 'f', NULL, NULL, option_accept },
	OPTION_REFUSED_FOR("input", 'i',
			   "it is an option of the reports; name the file to write with -o"),
	OPTION_REFUSED_FOR("field-separator", 'x', "give it to 'memprof mem report'"),
	OPTION_REFUSED_FOR("dump-raw-samples", 0, "give it to 'memprof mem report'"),
	OPTION_REFUSED_FOR("hide-unresolved", 0, "give it to 'memprof mem report'"),
	OPTION_REFUSED_FOR("uid", 0, "name the user's processes with --pid \"$(pgrep -u USER)\""),
	OPTION_REFUSED_FOR("no-inherit", 0,
			   "--tid samples the threads that it names, and no others"),
	{ 0 },
};

/* c2c record has all of them, mem record those from MEM_GROUPS on, and after "--" one more. */
enum {
	MEM_GROUPS = 2,
};

static const struct option_group groups[] = {
	{ "As in perf c2c", c2c_record_option_specs, SETTING(record) },
	{ "As in perf c2c", perf_record_option_specs, SETTING(record) },
	{ "Recording", record_option_specs, SETTING(record) },
	{ "Recording", record_only_option_specs, SETTING(record) },
	{ "Allocations", heap_option_specs, SETTING(heap) },
	{ "Instead of recording", own_specs, 0 },
	{ "Output of --dry-run and -e list", plain_output_option_specs, SETTING(output) },
	{ 0 },
};

static bool lists_tags(const struct record_request *request)
{
	return request->events.count == 1 && !strcmp(request->events.items[0], "list");
}

/* Whether the options ended at a list of pids, after a -p. */
static bool has_pids_first(const struct invocation *call)
{
	const struct record_settings *settings = call->settings;

	if (!call->operand_count || !settings->record.request.phys_addr)
		return false;
	const char *option = call->operands[-1], *word = call->operands[0];

	return option[0] == '-' && option[1] != '-' && option[strlen(option) - 1] == 'p' && *word &&
	       !word[strspn(word, "0123456789, \n")];
}

static bool parse_operands_as_options(const struct option_group *known, struct invocation *call,
				      struct error *err)
{
	struct parsed_options parsed;

	if (!options_parse(known, OPTIONS_FIRST, call->settings, call->operand_count + 1,
			   call->operands - 1, &parsed, err))
		return false;
	call->operand_count = parsed.operand_count;
	call->operands = parsed.operands;
	return true;
}

/* perf record's -p takes pids. Without them, it keeps its meaning of physical addresses. */
static bool parse_pids(const struct option_group *known, struct invocation *call,
		       bool had_phys_addr, struct error *err)
{
	struct record_request *request =
		&((struct record_settings *)call->settings)->record.request;

	while (has_pids_first(call)) {
		request->phys_addr = had_phys_addr;
		call->operand_count--;
		if (!option_add_tasks(&request->pids, *call->operands++, err)) {
			err->usage = true;
			return error_prefix(err, "-p");
		}
		if (!parse_operands_as_options(known, call, err))
			return false;
	}
	return true;
}

/*
 * perf hands the options after "--" on to perf record, and perf c2c also those before it that it
 * does not know. Scripts written for perf rely on both.
 */
static bool parse_further_options(const struct option_group *known, struct invocation *call,
				  struct error *err)
{
	const struct record_settings *settings = call->settings;
	bool is_c2c = known == groups;
	const struct option_group *further = is_c2c ? known : known - 1;

	if (is_c2c && !parse_pids(known, call, false, err))
		return false;
	bool had_phys_addr = settings->record.request.phys_addr;

	if (!call->operand_count || call->operands[0][0] != '-')
		return true;
	return parse_operands_as_options(further, call, err) &&
	       parse_pids(further, call, had_phys_addr, err);
}

static bool record(const struct option_group *known, struct invocation *call, struct error *err)
{
	struct record_settings *settings = call->settings;
	SCOPED(output) output = { 0 };

	if (!parse_further_options(known, call, err))
		return false;
	struct record_addon heap = heap_options_addon(&settings->heap);
	struct record_job job = { &settings->record.request, arch_recorders, &heap };

	if (!settings->dry_run && !lists_tags(job.request))
		return record_options_record(&settings->record, job.addon, call, &call->status,
					     err);
	output_init(&output, &settings->output);
	if (lists_tags(job.request))
		return record_plan_list_tags(&job, &output, err);
	return record_options_complete(&settings->record, call, err) &&
	       record_plan_show(&job, &output, call->notes, err);
}

static bool run_mem(struct invocation *call, struct error *err)
{
	return record(groups + MEM_GROUPS, call, err);
}

static bool run_c2c(struct invocation *call, struct error *err)
{
	((struct record_settings *)call->settings)->record.request.phys_addr_if_permitted = true;
	return record(groups, call, err);
}

static void settings_fini(void *settings)
{
	record_options_fini(&((struct record_settings *)settings)->record);
}

#define RECORD_COMMAND                                               \
	.operands = "[-- COMMAND [ARG...]]", .order = OPTIONS_FIRST, \
	.settings_size = sizeof(struct record_settings), .settings_fini = settings_fini

const struct command record_command = {
	.name = "record",
	.summary = "sample the loads and stores of a command, a process or the machine",
	.example = "memprof record -t load,store -- ./server --threads 8",
	.groups = groups + MEM_GROUPS,
	.run = run_mem,
	RECORD_COMMAND,
};

const struct command mem_record_command = {
	.name = "mem record",
	.summary = "the same as record",
	.example = "memprof mem record -t load --ldlat 50 -- ./server",
	.groups = groups + MEM_GROUPS,
	.run = run_mem,
	RECORD_COMMAND,
};

const struct command c2c_record_command = {
	.name = "c2c record",
	.summary = "record, with physical addresses where they are permitted",
	.example = "memprof c2c record -u --pid 812 --duration 10",
	.groups = groups,
	.run = run_c2c,
	RECORD_COMMAND,
};
