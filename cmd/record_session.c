// SPDX-License-Identifier: GPL-2.0-only
/* A recording as the user sees it: the checks before it, and the lines around it. */
#include <inttypes.h>

#include "arch/arch.h"
#include "cmd/options/record_options.h"
#include "ui/format/escape.h"
#include "util/base/scoped.h"
#include "util/record/job.h"

static bool check_request(const struct record_request *request, struct error *err)
{
	if (request->period && request->frequency)
		return error_usage(err, "-c and -F both set the rate: give one of them");
	if (request_attaches(request) && (request->all_cpus || request->cgroup))
		return error_usage(err, "--pid and --tid cannot be combined with -a or --cgroup");
	if (request->delay_ns == DELAY_UNTIL_ENABLED && !request->control)
		return error_usage(err, "-D -1 waits for an 'enable' that only --control can give");
	if (request->parts.max_files && !request_has_parts(request))
		return error_usage(err, "--switch-max-files needs --switch-output");
	return true;
}

bool record_options_complete(struct record_options *options, const struct invocation *call,
			     struct error *err)
{
	struct record_request *request = &options->request;

	request->command = call->operand_count ? call->operands : NULL;
	request->command_line = call->command_line;
	request->instruction_sets = arch_instruction_sets;
	return check_request(request, err);
}

#define say(...) escape_print_line(stderr, "memprof: ", __VA_ARGS__)

static void say_notes(struct notes *notes)
{
	ARRAY_FOR_EACH(note, &notes->list)
		if (note->level == NOTE_REMARK)
			say("%s", note->text);
	command_flush_warnings(notes);
}

static void announce(const struct plan *plan, struct notes *notes)
{
	const struct record_request *request = plan->request;

	say("recording with %s%s", plan->summary,
	    request->command || request->duration_ns ? "" : "; Ctrl-C stops");
	say_notes(notes);
}

static void announce_quietly(const struct plan *plan UNUSED, struct notes *notes)
{
	command_flush_warnings(notes);
}

static void sum_up(const struct record_options *options, const struct record_outcome *outcome,
		   struct notes *notes)
{
	const char *path = request_output(&options->request);

	if (!options->report_follows)
		overhead_describe(&outcome->overhead, notes);
	if (options->quiet) {
		command_flush_warnings(notes);
		return;
	}
	if (outcome->kept_parts)
		say("wrote %.2f MB, and kept %zu file%s as %s.TIME", outcome->file_bytes / 1e6,
		    outcome->kept_parts, outcome->kept_parts > 1 ? "s" : "", path);
	else if (!options->request.parts.take)
		say("wrote %.2f MB to %s", outcome->file_bytes / 1e6,
		    strcmp(path, "-") ? path : "standard output");
	say_notes(notes);
}

bool record_options_record(struct record_options *options, const struct record_addon *addon,
			   struct invocation *call, int *command_status, struct error *err)
{
	const struct record_request *request = &options->request;
	struct record_job job = { request, arch_recorders, addon,
				  options->quiet ? announce_quietly : announce };
	SCOPED(record_outcome) outcome = { 0 };

	if (!record_options_complete(options, call, err))
		return false;
	if (!request->command && !request_attaches(request) && !request_is_cpu_wide(request))
		return error_usage(err,
				   "nothing to record: give a command, --pid, --tid, -a or -C");
	if (!record_job_run(&job, &outcome, call->notes, err))
		return false;
	sum_up(options, &outcome, call->notes);
	*command_status = outcome.command_status;
	return true;
}
