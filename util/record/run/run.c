// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/run/run.h"

#include <errno.h>
#include <sys/wait.h>

#include "util/base/clock.h"
#include "util/base/scoped.h"
#include "util/record/describe/host_features.h"
#include "util/record/describe/kernel_image.h"
#include "util/record/describe/processes.h"
#include "util/record/run/calibrate.h"
#include "util/record/sysfs.h"

static const uint64_t never = UINT64_MAX;
/* A drain that comes this late shows that the program leaves the recorder too little CPU time. */
static const uint64_t starved_lateness_ns = 300000000;
static const uint64_t turn_on_cpu_ns = 50000000;

struct event_id {
	size_t event;
	uint64_t id;
};

/* What a run offers to its hooks */

const struct plan *run_plan(const struct run *run)
{
	return run->plan;
}

uint64_t run_now_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC_RAW);
}

int64_t run_clock_offset_ns(const struct run *run)
{
	clockid_t clock = request_clock(run->plan->request);
	int64_t offset_ns = run->clock_offset_ns;

	if (plan_trace_event(run->plan))
		calibrate_clock_offset(&offset_ns);
	else if (clock != CLOCK_MONOTONIC_RAW)
		offset_ns = clock_ns(clock) - run_now_ns();
	return offset_ns;
}

void run_set_environment(struct run *run, const char *name, const char *value)
{
	ARRAY_PUSH(&run->workload.settings, xasprintf("%s=%s", name, value));
}

void run_admit_tracer(struct run *run, int32_t pid)
{
	run->workload.tracer = pid;
}

const struct targets *run_targets(const struct run *run)
{
	return &run->targets;
}

void run_add_event_id(struct run *run, size_t event, uint64_t id)
{
	ARRAY_PUSH(&run->kernel_ids, (struct event_id){ event, id });
}

const struct events *run_events(const struct run *run)
{
	return &run->events;
}

struct writer *run_writer(struct run *run)
{
	return run->intake.writer;
}

struct notes *run_notes(struct run *run)
{
	return run->notes;
}

struct overhead *run_overhead(struct run *run)
{
	return &run->intake.overhead;
}

void run_add_record(struct run *run, const void *record, size_t size)
{
	intake_add_record(&run->intake, record, size);
}

uint64_t run_latest_ns(const struct run *run)
{
	return run->intake.latest_ns;
}

void run_add_sample(struct run *run, size_t event, uint16_t misc,
		    const struct sample_record *sample)
{
	intake_add_sample(&run->intake, &run->events.list.items[event], misc, *sample);
}

const struct rusage *run_command_usage(const struct run *run)
{
	return run->workload.ended ? &run->workload.usage : NULL;
}

void run_note_targets_ended(struct run *run)
{
	run->over |= request_attaches(run->plan->request);
}

void run_end(struct run *run)
{
	run->over = true;
}

static void account_for_time(struct run *run)
{
	uint64_t now_ns = run_now_ns(), passed_ns = run->enabled ? now_ns - run->accounted_ns : 0;

	run_overhead(run)->elapsed_ns += passed_ns;
	run->paused_ns += run->paused ? passed_ns : 0;
	run->accounted_ns = now_ns;
}

static void switch_sampling(struct run *run, bool enabled, bool paused)
{
	bool was_on = run->enabled && !run->paused, on = enabled && !paused;
	uint64_t duration_ns = run->plan->request->duration_ns;

	account_for_time(run);
	run->enabled = enabled;
	run->paused = paused;
	if (on == was_on)
		return;
	ARRAY_FOR_EACH(hook, &run->plan->hooks) {
		if (!run->begun && hook->begin_sampling)
			hook->begin_sampling(hook->self, run);
		else if (run->begun && hook->pause)
			hook->pause(hook->self, !on);
	}
	if (!run->begun && duration_ns)
		run->end_ns = run->accounted_ns + duration_ns;
	run->begun = true;
}

void run_enable_sampling(struct run *run, bool enabled)
{
	switch_sampling(run, enabled, run->paused);
}

void run_pause_sampling(struct run *run, bool paused)
{
	switch_sampling(run, run->enabled, paused);
}

/* Opening */

/* After the fork, so that the command keeps the limit that it would have had. */
static void raise_descriptor_limit(struct run *run)
{
	struct rlimit *old = &run->descriptor_limit;

	if (!getrlimit(RLIMIT_NOFILE, old))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ old->rlim_max, old->rlim_max });
}

static void list_events(struct run *run)
{
	uint64_t first_free_id = 1;

	ARRAY_FOR_EACH(given, &run->kernel_ids)
		first_free_id = MAX(first_free_id, given->id + 1);
	for (size_t i = 0; i < run->plan->events.count; i++) {
		const struct planned_event *event = &run->plan->events.items[i];
		SCOPED_ARRAY ARRAY(uint64_t) ids = { 0 };

		ARRAY_FOR_EACH(given, &run->kernel_ids)
			if (given->event == i)
				ARRAY_PUSH(&ids, given->id);
		if (!ids.count)
			ARRAY_PUSH(&ids, first_free_id + i);
		events_add(&run->events, &event->attr, event->name, ids.items, ids.count);
	}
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
	priority_hasten(&run->priority);
	if (!targets_find(&run->targets, request, run->workload.pid, err))
		return false;
	ARRAY_FOR_EACH(hook, &run->plan->hooks)
		if (hook->open && !hook->open(hook->self, run, err))
			return false;
	list_events(run);
	run->parts.request = request;
	return true;
}

/* The beginning and the end of each file */

/*
 * The LOST and THROTTLE records of a consumed event still reach the file, and perf gives up on an
 * id that it does not know. So the tracking event answers for those ids.
 */
static void add_file_event(struct events *listed, const struct run *run, size_t position)
{
	const struct planned_event *planned = run->plan->events.items;
	size_t count = run->plan->events.count;
	struct perf_event_attr attr = planned[position].attr;
	SCOPED_ARRAY ARRAY(uint64_t) ids = { 0 };

	for (size_t i = count; i--;)
		if (i == position || (position == count - 1 && planned[i].use == EVENT_CONSUMED))
			ARRAY_FOR_EACH(id, &run->events.list.items[i].ids)
				ARRAY_PUSH(&ids, *id);
	attr.read_format = PERF_FORMAT_ID;
	events_add(listed, &attr, planned[position].name, ids.items, ids.count);
}

/* Or NULL. */
static struct writer *create_file(struct run *run, struct error *err)
{
	SCOPED(events) listed = { 0 };

	if (!parts_begin(&run->parts, err))
		return NULL;
	struct writer_options options = { run->parts.path, run->plan->request->zstd_level };

	for (size_t i = 0; i < run->plan->events.count; i++)
		if (run->plan->events.items[i].use != EVENT_CONSUMED)
			add_file_event(&listed, run, i);
	run->part_since_ns = run_now_ns();
	return writer_new(&options, &listed, err);
}

static bool create_first_file(struct run *run, struct error *err)
{
	/* A FIFO does not open until it has a reader. */
	signals_expose(&run->signals);
	struct writer *writer = create_file(run, err);

	signals_shield(&run->signals);
	if (writer)
		intake_init(&run->intake, run, writer);
	return writer != NULL;
}

static bool samples_kernel(const struct plan *plan)
{
	ARRAY_FOR_EACH(event, &plan->events)
		if (event->use == EVENT_RECORDED && !event->attr.exclude_kernel &&
		    event->keep.scope != SCOPE_USER)
			return true;
	return false;
}

static void list_processes(const struct run *run, struct id_set *pids)
{
	const struct record_request *request = run->plan->request;

	if (request_is_cpu_wide(request))
		directory_numbers(pids, "/proc", "");
	if (request_follows_command(request) && run->workload.released)
		id_set_add(pids, run->workload.pid);
	ARRAY_FOR_EACH(pid, &run->targets.processes.ids)
		id_set_add(pids, *pid);
	HASH_FOR_EACH(child, &run->intake.children, struct child_process)
		if (child->running)
			id_set_add(pids, (int32_t)child->key);
}

static bool describe_existing_tasks(struct run *run, struct error *err)
{
	const struct event *tracking = ARRAY_LAST(&run->events.list);
	SCOPED(id_set) pids = { 0 };
	SCOPED(buffer) records = { 0 };

	if (samples_kernel(run->plan))
		kernel_image_describe(&records, tracking, &run->intake.binaries, run->notes);
	list_processes(run, &pids);
	ARRAY_FOR_EACH(pid, &pids.ids)
		process_describe(&records, tracking, *pid);
	intake_add_initial_records(&run->intake, &records);
	return intake_flush(&run->intake, err);
}

static bool needs_own_clock(const struct plan *plan)
{
	ARRAY_FOR_EACH(hook, &plan->hooks)
		if (hook->observe || hook->tick)
			return true;
	return false;
}

/* The hooks follow the tasks before /proc is read, so that no change falls between the two. */
static bool start(struct run *run, struct error *err)
{
	const struct plan *plan = run->plan;

	host_features_describe(run_writer(run), plan);
	if (plan_trace_event(plan) && needs_own_clock(plan) &&
	    !calibrate_clock_offset(&run->clock_offset_ns))
		notes_warn(
			run->notes,
			"The recording's clock could not be read, so what is recorded beside the "
			"trace may be out of step with it.");
	ARRAY_FOR_EACH(hook, &plan->hooks)
		if (hook->start && !hook->start(hook->self, run, err))
			return false;
	return describe_existing_tasks(run, err);
}

/* With the recorder's own CPU time, and the time watched scaled up to cover the pauses. */
static void read_account(struct run *run, struct overhead *account)
{
	account_for_time(run);
	const struct overhead *so_far = run_overhead(run);
	uint64_t on_ns = so_far->elapsed_ns - run->paused_ns;

	overhead_fini(account);
	*account = *so_far;
	memset(&account->aux, 0, sizeof(account->aux));
	ARRAY_FOR_EACH(usage, &so_far->aux)
		ARRAY_PUSH(&account->aux, *usage);
	account->recorder_ns += clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	if (on_ns)
		account->watched_ns += (uint64_t)((double)so_far->watched_ns *
						  (double)run->paused_ns / (double)on_ns);
}

static void subtract(uint64_t *count, uint64_t before)
{
	*count -= MIN(*count, before);
}

static void subtract_account(struct overhead *account, const struct overhead *before)
{
	subtract(&account->elapsed_ns, before->elapsed_ns);
	subtract(&account->watched_ns, before->watched_ns);
	subtract(&account->recorder_ns, before->recorder_ns);
	subtract(&account->kernel_ns, before->kernel_ns);
	subtract(&account->samples, before->samples);
	subtract(&account->filtered, before->filtered);
	subtract(&account->lost, before->lost);
	subtract(&account->throttles, before->throttles);
	for (size_t i = 0; i < MIN(account->aux.count, before->aux.count); i++) {
		subtract(&account->aux.items[i].bytes, before->aux.items[i].bytes);
		subtract(&account->aux.items[i].truncations, before->aux.items[i].truncations);
		subtract(&account->aux.items[i].collisions, before->aux.items[i].collisions);
	}
}

static bool finish_file(struct run *run, struct error *err)
{
	struct writer *writer = run_writer(run);
	SCOPED(overhead) of_part = { 0 };
	SCOPED(buffer) body = { 0 };

	read_account(run, &of_part);
	subtract_account(&of_part, &run->before_part);
	read_account(run, &run->before_part);
	overhead_encode(&of_part, &body);
	writer_set_extension(writer, EXTENSION_OVERHEAD, OVERHEAD_VERSION, &body);
	binaries_describe(&run->intake.binaries, writer);
	bool finished = writer_finish(writer, err);
	uint64_t bytes = writer_bytes_written(writer);

	intake_change_writer(&run->intake, NULL);
	binaries_keep_rest(&run->intake.binaries);
	return finished && parts_end(&run->parts, bytes, err);
}

static bool begin_next_part(struct run *run, struct error *err)
{
	ARRAY_FOR_EACH(hook, &run->plan->hooks)
		if (hook->end_part)
			hook->end_part(hook->self, run);
	if (!intake_flush(&run->intake, err) || !finish_file(run, err))
		return false;
	intake_change_writer(&run->intake, create_file(run, err));
	if (!run_writer(run))
		return false;
	host_features_describe(run_writer(run), run->plan);
	ARRAY_FOR_EACH(hook, &run->plan->hooks)
		if (hook->begin_part && !hook->begin_part(hook->self, run, err))
			return false;
	return describe_existing_tasks(run, err);
}

/* After a drain. */
static bool limit_file(struct run *run, uint64_t now_ns, struct error *err)
{
	const struct record_request *request = run->plan->request;
	const struct part_rules *rules = &request->parts;
	uint64_t bytes = writer_bytes_written(run_writer(run));
	bool signalled = run->signals.had_usr2;

	run->signals.had_usr2 = false;
	if (request->max_bytes && run->parts.bytes + bytes >= request->max_bytes) {
		notes_warn(run->notes, "The recording was ended when it reached --max-size.");
		run_end(run);
	}
	bool due = (rules->on_signal && signalled) || (rules->bytes && bytes >= rules->bytes) ||
		   (rules->interval_ns && now_ns >= run->part_since_ns + rules->interval_ns);

	return !due || run->over || begin_next_part(run, err);
}

/* The loop, which sleeps unless a drain, a tick, a signal or the end is due */

struct hook_schedule {
	uint64_t tick_ns;
	size_t first_descriptor; /* in the poll list */
};

struct loop {
	struct run *run;
	struct hook_schedule *hooks; /* parallel to the plan's */
	struct poll_list polled; /* the hooks' descriptors, then the signals' */
	uint64_t begin_ns, drain_ns;
	uint64_t drained_ns, moved_ns; /* the last times, or 0 */
};

static void loop_fini(struct loop *loop)
{
	free(loop->hooks);
	ARRAY_FREE(&loop->polled.fds);
}

static void begin_if_due(struct loop *loop, uint64_t now_ns)
{
	if (now_ns >= loop->begin_ns && !loop->run->begun)
		run_enable_sampling(loop->run, true);
	if (loop->run->begun)
		loop->begin_ns = never;
}

static bool tick_if_due(struct loop *loop, uint64_t now_ns, struct error *err)
{
	struct run *run = loop->run;

	for (size_t i = 0; i < run->plan->hooks.count; i++) {
		const struct run_hook *hook = &run->plan->hooks.items[i];
		uint64_t *tick_ns = &loop->hooks[i].tick_ns;

		if (!run->begun || now_ns < *tick_ns)
			continue;
		*tick_ns = never;
		if (!hook->tick(hook->self, run, now_ns, tick_ns, err))
			return false;
	}
	return true;
}

static bool drain_hooks(struct run *run, uint64_t *horizon_ns, struct error *err)
{
	ARRAY_FOR_EACH(hook, &run->plan->hooks)
		if (hook->drain && !hook->drain(hook->self, run, horizon_ns, err))
			return false;
	return true;
}

static bool drain_if_due(struct loop *loop, uint64_t now_ns, struct error *err)
{
	struct run *run = loop->run;

	if (now_ns < loop->drain_ns)
		return true;
	/* Measuring the clock of a trace is too dear to repeat here. */
	uint64_t horizon_ns = now_ns + (plan_trace_event(run->plan) ? run->clock_offset_ns :
								      run_clock_offset_ns(run));

	if (loop->drained_ns &&
	    now_ns > loop->drained_ns + run->plan->drain_interval_ns + starved_lateness_ns)
		priority_raise(&run->priority);
	if (now_ns >= loop->moved_ns + turn_on_cpu_ns) {
		priority_move_on();
		loop->moved_ns = now_ns;
	}
	loop->drained_ns = now_ns;
	loop->drain_ns = now_ns + run->plan->drain_interval_ns;
	return drain_hooks(run, &horizon_ns, err) &&
	       intake_release(&run->intake, horizon_ns, err) && limit_file(run, now_ns, err);
}

static struct timespec time_to_sleep(const struct loop *loop)
{
	const struct run *run = loop->run;
	uint64_t until =
		MIN(loop->drain_ns, MIN(loop->begin_ns, run->end_ns ? run->end_ns : never));
	uint64_t now = run_now_ns();

	for (size_t i = 0; run->begun && i < run->plan->hooks.count; i++)
		until = MIN(until, loop->hooks[i].tick_ns);
	uint64_t left = until > now ? until - now : 0;

	return (struct timespec){ left / NS_PER_SECOND, left % NS_PER_SECOND };
}

static void list_descriptors(struct loop *loop)
{
	const struct run *run = loop->run;

	loop->polled.fds.count = 0;
	for (size_t i = 0; i < run->plan->hooks.count; i++) {
		const struct run_hook *hook = &run->plan->hooks.items[i];

		loop->hooks[i].first_descriptor = loop->polled.fds.count;
		if (hook->list_descriptors)
			hook->list_descriptors(hook->self, &loop->polled);
	}
	ARRAY_PUSH(&loop->polled.fds, (struct pollfd){ run->signals.fd, POLLIN });
}

static bool sleep_until_needed(struct loop *loop, struct error *err)
{
	struct run *run = loop->run;
	struct timespec timeout = time_to_sleep(loop);

	list_descriptors(loop);
	struct pollfd *fds = loop->polled.fds.items, *signals = ARRAY_LAST(&loop->polled.fds);

	if (ppoll(fds, loop->polled.fds.count, &timeout, NULL) < 0)
		return errno == EINTR || error_system(err, errno, "cannot wait for samples");
	for (const struct pollfd *fd = fds; fd < signals; fd++)
		if (fd->revents)
			loop->drain_ns = 0;
	for (size_t i = 0; i < run->plan->hooks.count; i++) {
		const struct run_hook *hook = &run->plan->hooks.items[i];

		if (hook->wake)
			hook->wake(hook->self, run, fds + loop->hooks[i].first_descriptor);
	}
	if (signals->revents) {
		run->stop = signals_take(&run->signals);
		if (run->signals.had_usr2)
			loop->drain_ns = 0;
		run->over |= run->stop.number || workload_has_ended(&run->workload);
	}
	return true;
}

static bool loop_until_over(struct run *run, struct error *err)
{
	uint64_t delay_ns = run->plan->request->delay_ns;
	SCOPED(loop) loop = { .run = run,
			      .hooks = xcalloc(run->plan->hooks.count, sizeof(*loop.hooks)),
			      .begin_ns = delay_ns == DELAY_UNTIL_ENABLED ?
						  never :
						  run_now_ns() + delay_ns };

	for (size_t i = 0; i < run->plan->hooks.count; i++)
		loop.hooks[i].tick_ns = run->plan->hooks.items[i].tick ? 0 : never;
	begin_if_due(&loop, run_now_ns());
	if (run->workload.pid && !workload_release(&run->workload, err))
		return false;
	while (!run->over) {
		uint64_t now_ns = run_now_ns();

		if (run->end_ns && now_ns >= run->end_ns)
			break;
		begin_if_due(&loop, now_ns);
		if (!drain_if_due(&loop, now_ns, err) || !tick_if_due(&loop, run_now_ns(), err))
			return false;
		if (!run->over && !sleep_until_needed(&loop, err))
			return false;
	}
	return true;
}

/* Ending */

static bool stop_sampling(struct run *run, struct error *err)
{
	uint64_t ignored_ns = never;

	ARRAY_FOR_EACH(hook, &run->plan->hooks)
		if (hook->stop)
			hook->stop(hook->self, run);
	account_for_time(run);
	run->enabled = false;
	/* There is none if a new part could not be created. */
	return run_writer(run) && drain_hooks(run, &ignored_ns, err) &&
	       intake_release(&run->intake, never, err);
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

/* A server that makes itself a daemon does its work after the recording has ended. */
static void warn_of_survivors(struct run *run)
{
	struct task_status first, status;
	size_t count = 0;

	HASH_FOR_EACH(child, &run->intake.children, struct child_process)
		if (child->running && task_status_read(&status, (int32_t)child->key) &&
		    !status.is_zombie && !count++)
			first = status;
	if (!count)
		return;
	SCOPED_FREE char *more = count > 1 ? xasprintf(" with %zu more", count - 1) : xstrdup("");

	notes_warn(
		run->notes,
		"%s has ended, but %s (process %d) is still running%s, unrecorded. Keep it in the foreground, or attach to it with --pid %d.",
		run->workload.name, first.name, first.pid, more, first.pid);
}

static int end_command(struct run *run)
{
	struct workload *workload = &run->workload;

	if (!run->stop.number && workload_has_ended(workload)) {
		if (request_follows_command(run->plan->request))
			warn_of_survivors(run);
		return command_status(workload, run->notes);
	}
	workload_stop(workload, run->stop);
	if (workload->released && !workload->ended)
		notes_warn(run->notes,
			   "%s is still running as process %d: SIGTERM has not ended it.",
			   workload->name, workload->pid);
	return 0;
}

static bool finish_hooks(struct run *run, struct error *err)
{
	ARRAY_FOR_EACH(hook, &run->plan->hooks)
		if (hook->finish && !hook->finish(hook->self, run, run->notes, err))
			return false;
	return intake_flush(&run->intake, err);
}

static bool suggest_room(struct error *err)
{
	bool full = err->errnum == ENOSPC || err->errnum == EDQUOT || err->errnum == EFBIG;

	return full && error_remedy(err, "what was written until then can be read; for a longer "
					 "recording, choose another disk with -o, or write less "
					 "with -z or a lower -F");
}

/* Each step runs whatever became of those before it, and the first error is the one to tell. */
bool run_record(struct run *run, struct record_outcome *outcome, struct error *err)
{
	struct error later;

	if (!create_first_file(run, err))
		return suggest_room(err);
	bool started = start(run, err);
	bool done = started && loop_until_over(run, err);

	done &= stop_sampling(run, done ? err : &later);
	outcome->command_status = end_command(run);
	if (!run_writer(run))
		return suggest_room(err);
	done &= started && finish_hooks(run, done ? err : &later);
	done &= finish_file(run, done ? err : &later);
	read_account(run, &outcome->overhead);
	outcome->file_bytes = run->parts.bytes;
	outcome->kept_parts = run->parts.kept.count;
	if (done && !run->begun)
		notes_warn(run->notes, "The run ended before %s, so nothing was sampled.",
			   run->plan->request->delay_ns == DELAY_UNTIL_ENABLED ?
				   "--control enabled it" :
				   "--delay had passed");
	return done || suggest_room(err);
}

void run_fini(struct run *run)
{
	intake_fini(&run->intake);
	parts_fini(&run->parts);
	overhead_fini(&run->before_part);
	events_fini(&run->events);
	ARRAY_FREE(&run->kernel_ids);
	targets_fini(&run->targets);
	workload_fini(&run->workload);
	if (run->descriptor_limit.rlim_max)
		setrlimit(RLIMIT_NOFILE, &run->descriptor_limit);
	priority_fini(&run->priority);
	signals_fini(&run->signals);
}

void record_outcome_fini(struct record_outcome *outcome)
{
	overhead_fini(&outcome->overhead);
}
