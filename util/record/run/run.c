// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/run/run.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>

#include "util/base/scoped.h"
#include "util/record/run/event_control.h"
#include "util/record/run/loop.h"
#include "util/record/run/preamble.h"

/* After the fork, so that the command keeps the limit that it would have had. */
static void raise_descriptor_limit(struct run *run)
{
	struct rlimit *old = &run->descriptor_limit;

	if (!getrlimit(RLIMIT_NOFILE, old))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ old->rlim_max, old->rlim_max });
}

bool run_open(struct run *run, struct error *err)
{
	const struct record_request *request = run->plan->request;

	if (!signals_catch(&run->signals, err))
		return false;
	ARRAY_FOR_EACH(hook, &run->plan->hooks)
		if (hook->prepare && !hook->prepare(hook->self, run, err))
			return false;
	if (request->command && !workload_fork(&run->workload, request, &run->signals, err))
		return false;
	raise_descriptor_limit(run);
	return targets_find(&run->targets, request, run->workload.pid, err) &&
	       event_set_open(&run->events, run->plan, &run->targets);
}

static int command_status(const struct workload *workload, struct notes *notes)
{
	int status = workload->wait_status;

	if (!WIFSIGNALED(status))
		return WEXITSTATUS(status);
	notes_warn(notes,
		   "%s was killed by signal %d (%s); the recording covers its run until then.",
		   workload->name, WTERMSIG(status), strsignal(WTERMSIG(status)));
	return 128 + WTERMSIG(status);
}

static int end_command(struct run *run, struct notes *notes)
{
	struct workload *workload = &run->workload;

	if (!run->stop.number && workload_has_ended(workload))
		return command_status(workload, notes);
	workload_stop(workload, run->stop);
	if (workload->released && !workload->ended)
		notes_warn(notes, "%s is still running as process %d: SIGTERM has not ended it.",
			   workload->name, workload->pid);
	return 0;
}

static bool stop_sampling(struct run *run, struct error *err)
{
	event_control_stop(&run->events);
	if (run->sampling_since_ns)
		run->intake.meter.overhead.elapsed_ns = run_now_ns() - run->sampling_since_ns;
	bool drained = intake_drain(&run->intake, UINT64_MAX, err);

	meter_read_events(&run->intake.meter, &run->events);
	event_set_close(&run->events);
	return drained;
}

static bool finish_hooks(struct run *run, struct notes *notes, struct error *err)
{
	ARRAY_FOR_EACH(hook, &run->plan->hooks)
		if (hook->finish && !hook->finish(hook->self, run, notes, err))
			return false;
	return intake_flush(&run->intake, err);
}

static bool finish_file(struct run *run, struct record_outcome *outcome, struct error *err)
{
	struct meter *meter = &run->intake.meter;
	SCOPED(buffer) body = { 0 };

	binaries_describe(&run->intake.binaries, run->writer);
	meter_conclude(meter, run->plan);
	overhead_encode(&meter->overhead, &body);
	writer_set_extension(run->writer, EXTENSION_OVERHEAD, OVERHEAD_VERSION, &body);
	outcome->overhead = meter->overhead;
	meter->overhead = (struct overhead){ 0 };
	bool finished = writer_finish(run->writer, err);

	outcome->file_bytes = writer_bytes_written(run->writer);
	return finished;
}

/* A whole machine may run gigabytes of programs that are of no interest. */
static void keep_binaries(const struct run *run)
{
	if (!run->plan->request->no_build_cache && !request_is_cpu_wide(run->plan->request))
		binaries_keep(&run->intake.binaries);
}

static bool suggest_room(struct error *err)
{
	bool full = err->errnum == ENOSPC || err->errnum == EDQUOT || err->errnum == EFBIG;

	return full && error_remedy(err, "what was written until then can be read; for a longer "
					 "recording, choose another disk with -o, or write less "
					 "with -z or a lower -F");
}

/* Each step runs whatever became of those before it, and the first error is the one to tell. */
bool run_record(struct run *run, struct record_outcome *outcome, struct notes *notes,
		struct error *err)
{
	struct error later;

	if (!preamble_create_file(run, err))
		return suggest_room(err);
	bool started = preamble_write(run, notes, err);
	bool done = started && loop_until_stopped(run, err);

	done &= stop_sampling(run, done ? err : &later);
	outcome->command_status = end_command(run, notes);
	done &= started && finish_hooks(run, notes, done ? err : &later);
	done &= finish_file(run, outcome, done ? err : &later);
	if (done)
		keep_binaries(run);
	if (done && !run->sampling_since_ns)
		notes_warn(notes,
			   "The run ended before --delay had passed, so nothing was sampled.");
	return done || suggest_room(err);
}

void run_fini(struct run *run)
{
	intake_fini(&run->intake);
	writer_free(run->writer);
	event_set_fini(&run->events);
	targets_fini(&run->targets);
	workload_fini(&run->workload);
	if (run->descriptor_limit.rlim_max)
		setrlimit(RLIMIT_NOFILE, &run->descriptor_limit);
	signals_fini(&run->signals);
}
