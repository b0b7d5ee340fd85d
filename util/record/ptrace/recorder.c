// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/ptrace/recorder.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "util/base/clock.h"
#include "util/base/scoped.h"
#include "util/perfdata/extensions/overhead.h"
#include "util/record/describe/processes.h"
#include "util/record/ptrace/cpu.h"
#include "util/record/ptrace/link.h"
#include "util/record/ptrace/tracer.h"
#include "util/record/run/targets.h"
#include "util/record/soft/recorder.h"
#include "util/record/soft/sampler.h"
#include "util/record/sysfs.h"

enum {
	/* A round can hold a thread up for 120 us in a virtual machine, and all may take 10%. */
	DEFAULT_FREQUENCY = 625,
	SHORTEST_PERIOD_NS = 200000, /* a round takes up to half of this */
	LEAVING_MS = 2000, /* for which the recorder waits until the tracer has gone */
	MIN_EXPECTED_STOPS = 200, /* below this, their share says little */
};

/* The recorder's side of the link to the tracer: a hook, and the driver of the bursts. */
struct tracer_client {
	size_t timer_event;
	const struct instruction_set *set;
	pid_t pid;
	struct link link;
	bool answered;
	struct attach_result attach;
	struct tracer_progress progress;
	struct notes warnings;
	struct buffer records; /* until the next drain */
	struct buffer hits;
	bool burst_is_over;
	struct burst_result burst;
};

static void for_each_record(struct cursor in, kernel_record_taker *take, void *context)
{
	struct record record;

	for (const uint8_t *start = in.next; record_next(&in, &record); start = in.next)
		take(context, start, record.size);
}

static void add_record(void *run, const void *record, size_t size)
{
	run_add_record(run, record, size);
}

static void take_message(void *context, enum link_message kind, struct cursor body)
{
	struct tracer_client *client = context;

	if (kind == LINK_ATTACHED)
		client->answered = link_take(&body, &client->attach, sizeof(client->attach));
	else if (kind == LINK_RECORDS)
		buffer_add(&client->records, body.next, body.left);
	else if (kind == LINK_HITS)
		buffer_add(&client->hits, body.next, body.left);
	else if (kind == LINK_BURST_OVER)
		client->burst_is_over = link_take(&body, &client->burst, sizeof(client->burst));
	else if (kind == LINK_PROGRESS)
		link_take(&body, &client->progress, sizeof(client->progress));
	else if (kind == LINK_WARNING)
		notes_warn(&client->warnings, "%s", cursor_string(&body));
}

static void send_message(struct tracer_client *client, enum link_message kind, const void *bytes,
			 size_t size)
{
	link_add(&client->link, kind, bytes, size);
	link_flush(&client->link);
}

/* False if nothing happened in time, or nothing more can. */
static bool await_messages(struct tracer_client *client, int timeout_ms)
{
	struct pollfd fd = { client->link.fd,
			     POLLIN | (link_backlog(&client->link) ? POLLOUT : 0) };

	if (client->link.closed || !poll(&fd, 1, timeout_ms))
		return false;
	link_flush(&client->link);
	link_receive(&client->link, take_message, client);
	return true;
}

/* The hook */

static uint64_t id_of(size_t event)
{
	return event + 1;
}

static _Noreturn void become_tracer(const struct tracer_client *client, const struct plan *plan,
				    int fd)
{
	struct events events = { 0 };

	for (size_t i = 0; i < plan->events.count; i++)
		events_add(&events, &plan->events.items[i].attr, NULL, &(uint64_t){ id_of(i) }, 1);
	tracer_main(
		&(struct tracer_settings){ plan->request, &events.list.items[client->timer_event],
					   ARRAY_LAST(&events.list), burst_hit_attr(client->set) },
		fd);
}

static bool start_tracer(void *self, struct run *run, struct error *err)
{
	struct tracer_client *client = self;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return error_system(err, errno, "cannot start the tracer");
	SCOPED_CLOSE int theirs = ends[1];

	client->link.fd = ends[0];
	client->pid = fork();
	if (client->pid < 0)
		return error_system(err, errno, "cannot start the tracer");
	if (!client->pid)
		become_tracer(client, run_plan(run), theirs);
	run_admit_tracer(run, client->pid);
	return true;
}

static bool explain_refusal(const struct attach_result *refusal,
			    const struct record_request *request, struct error *err)
{
	int64_t scope = procfs_number(0, "sys/kernel/yama/ptrace_scope");
	struct task_status target = { 0 };

	if (refusal->errnum == ESRCH || !task_status_read(&target, refusal->tid))
		return error_set(err, "the target ended before the recording could begin");
	if (target.tracer) {
		error_set(err, "process %d already traces the target", target.tracer);
		return error_remedy(err, "end that debugger or tracer");
	}
	if (geteuid() && target.uid != geteuid()) {
		error_set(err, "process %d cannot be traced by this user", target.pid);
		return error_remedy(err, "only root may sample the processes of another user");
	}
	if (scope == 1 && request_attaches(request)) {
		error_set(
			err,
			"kernel.yama.ptrace_scope is 1, which forbids ptrace on running processes");
		return error_remedy(
			err,
			"have memprof start the program, run 'sudo sysctl kernel.yama.ptrace_scope=0', or give the container --cap-add SYS_PTRACE");
	}
	if (scope > 1) {
		error_set(err, "kernel.yama.ptrace_scope is %" PRId64 ", which forbids ptrace",
			  scope);
		return error_remedy(
			err,
			scope == 2 ?
				"run 'sudo sysctl kernel.yama.ptrace_scope=1', or give the container --cap-add SYS_PTRACE" :
				"boot with kernel.yama.ptrace_scope=1");
	}
	error_system(err, refusal->errnum, "ptrace is refused");
	return error_remedy(
		err,
		"start the container with --cap-add SYS_PTRACE, or allow ptrace in its seccomp or security profile");
}

static bool attach(void *self, struct run *run, struct error *err)
{
	struct tracer_client *client = self;
	const struct plan *plan = run_plan(run);
	const struct targets *targets = run_targets(run);

	for (size_t i = 0; i < plan->events.count; i++)
		run_add_event_id(run, i, id_of(i));
	if (plan->request->pids.ids.count)
		send_message(client, LINK_ATTACH, targets->processes.ids.items,
			     targets->processes.ids.count * sizeof(int32_t));
	else
		send_message(client, LINK_ATTACH, targets->threads.items,
			     targets->sampled_count * sizeof(int32_t));
	while (!client->answered && await_messages(client, -1))
		;
	/* Some seccomp filters kill the caller of ptrace(), and return no error. */
	if (!client->answered)
		client->attach = (struct attach_result){ EPERM, targets->threads.items[0] };
	if (!client->attach.errnum)
		return true;
	explain_refusal(&client->attach, plan->request, err);
	err->errnum = client->attach.errnum == ESRCH ? ESRCH : EPERM;
	return false;
}

static void pause_sampling(void *self, bool paused)
{
	send_message(self, LINK_SAMPLE, &(bool){ !paused }, sizeof(bool));
}

static void begin_sampling(void *self, struct run *run UNUSED)
{
	pause_sampling(self, false);
}

static void list_descriptors(void *self, struct poll_list *list)
{
	const struct link *link = &((struct tracer_client *)self)->link;

	if (!link->closed)
		ARRAY_PUSH(&list->fds, (struct pollfd){ link->fd, POLLIN });
}

static bool drain(void *self, struct run *run, uint64_t *horizon_ns, struct error *err UNUSED)
{
	struct tracer_client *client = self;

	link_flush(&client->link);
	link_receive(&client->link, take_message, client);
	for_each_record(cursor_of(client->records.bytes, client->records.size, false), add_record,
			run);
	client->records.size = 0;
	if (client->link.closed)
		run_note_targets_ended(run);
	else
		*horizon_ns = MIN(*horizon_ns, client->progress.horizon_ns);
	return true;
}

/* The tracer stays on by itself while a thread cannot be left, such as one that is stopped. */
static void dismiss_tracer(struct tracer_client *client)
{
	if (client->pid <= 0)
		return;
	shutdown(client->link.fd, SHUT_WR);
	while (await_messages(client, LEAVING_MS))
		;
	if (client->link.closed)
		waitpid(client->pid, NULL, 0);
	client->pid = 0;
}

static void stop(void *self, struct run *run UNUSED)
{
	dismiss_tracer(self);
}

static void warn_of_missed_time(const struct tracer_progress *progress, uint64_t period_ns,
				struct notes *notes)
{
	uint64_t expected = progress->watched_ns / period_ns;

	if (expected >= MIN_EXPECTED_STOPS && progress->stops < expected / 4)
		notes_warn(
			notes,
			"The ptrace sampler took only %" PRIu64
			"%% of its samples: it competes with the program for the CPUs, and misses threads that run only briefly. Fewer threads, or a longer run, will help.",
			100 * progress->stops / expected);
}

static void account(void *self, struct run *run)
{
	const struct tracer_progress *progress = &((struct tracer_client *)self)->progress;
	struct overhead *overhead = run_overhead(run);

	overhead->watched_ns = progress->watched_ns;
	overhead->recorder_ns = progress->own_ns;
	overhead->lost = progress->lost;
}

/* The thread on the tracer's CPU waits for the whole round, and then for its own stop. */
static uint64_t cost_of_stop_ns(void *self, struct run *run UNUSED, size_t timer_event UNUSED)
{
	const struct tracer_progress *progress = &((struct tracer_client *)self)->progress;

	return MIN(2 * progress->own_ns / MAX(progress->stops, 1), SHORTEST_PERIOD_NS);
}

static bool finish(void *self, struct run *run, struct notes *notes, struct error *err UNUSED)
{
	struct tracer_client *client = self;

	account(client, run);
	ARRAY_FOR_EACH(note, &client->warnings.list)
		notes_warn(notes, "%s", note->text);
	warn_of_missed_time(&client->progress,
			    run_plan(run)->events.items[client->timer_event].attr.sample_period,
			    notes);
	if (!client->progress.last)
		notes_warn(notes, "The tracer was killed, so the recording ends early.");
	return true;
}

static void client_free(void *self)
{
	struct tracer_client *client = self;

	dismiss_tracer(client);
	link_fini(&client->link);
	notes_fini(&client->warnings);
	buffer_fini(&client->records);
	buffer_fini(&client->hits);
	free(client);
}

/* The driver of the bursts */

static void start_burst(void *self, const struct watch *watches, size_t count)
{
	send_message(self, LINK_WATCH, watches, count * sizeof(*watches));
}

static bool end_burst(void *self, kernel_record_taker *take, void *context,
		      struct burst_result *result)
{
	struct tracer_client *client = self;

	if (!client->burst_is_over)
		return false;
	for_each_record(cursor_of(client->hits.bytes, client->hits.size, false), take, context);
	*result = client->burst;
	client->hits.size = 0;
	client->burst_is_over = false;
	return true;
}

/* The plan */

static uint64_t choose_period_ns(struct plan *plan)
{
	uint64_t period_ns = soft_requested_period_ns(plan->request, DEFAULT_FREQUENCY);

	if (period_ns < SHORTEST_PERIOD_NS)
		notes_warn(
			&plan->notes,
			"The ptrace sampler takes at most %d samples a second on each CPU, so that is the rate.",
			NS_PER_SECOND / SHORTEST_PERIOD_NS);
	return MAX(period_ns, SHORTEST_PERIOD_NS);
}

static bool make_plan(struct plan *plan, enum access_types types, struct error *err)
{
	struct sampler_settings settings = { .types = types, .period_ns = choose_period_ns(plan) };

	if (request_is_cpu_wide(plan->request)) {
		error_usage(err,
			    "the ptrace sampler follows processes, and cannot sample whole CPUs");
		return error_remedy(err, "give a command or --pid");
	}
	if (request_clock(plan->request) != CLOCK_MONOTONIC_RAW) {
		error_usage(err, "the ptrace sampler keeps its times on the clock monotonic_raw");
		return error_remedy(err, "leave out -k");
	}
	if (!soft_plan_events(plan, &settings, err))
		return false;
	if (settings.set->elf_machine != cpu_traits.elf_machine)
		return error_set(err, "this memprof was built for another kind of machine");
	struct tracer_client *client = xcalloc(1, sizeof(*client));

	*client = (struct tracer_client){ .timer_event = settings.timer_event,
					  .set = settings.set,
					  .link.fd = -1 };
	settings.tick_cost_ns = cost_of_stop_ns;
	settings.source = client;
	plan_add_hook(plan, sampler_hook(&settings,
					 (struct burst_driver){ client, start_burst, end_burst }));
	plan_add_hook(plan, (struct run_hook){ .self = client,
					       .prepare = start_tracer,
					       .open = attach,
					       .begin_sampling = begin_sampling,
					       .list_descriptors = list_descriptors,
					       .pause = pause_sampling,
					       .drain = drain,
					       .end_part = account,
					       .stop = stop,
					       .finish = finish,
					       .free = client_free });
	return true;
}

const struct recorder ptrace_recorder = {
	.name = "ptrace",
	.title = "the ptrace sampler",
	.probe = soft_probe,
	.plan = make_plan,
	.without_perf_events = true,
};
