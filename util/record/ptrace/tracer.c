// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sampling goes in rounds. A round finds the thread that is running on each CPU, interrupts those
 * threads together, and resumes each as soon as its registers and stack are copied. All its samples
 * get the round's time, and the CPU that each thread had before it was disturbed.
 *
 *     thread   since the last poll   state      CPU
 *     11       has run               runnable   0     sampled
 *     12       has not run           runnable   0     waiting for the CPU: left alone
 *     13       has run               sleeping   1     left alone
 *
 * Between rounds the tracer passes on signals, follows new threads and programs, and takes the hits
 * of watchpoints. It never blocks while a thread is stopped. It leaves by exiting, which frees
 * sleeping threads without waking them, once no thread is armed or has borrowed registers.
 */
#include "util/record/ptrace/tracer.h"

#include <assert.h>
#include <errno.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>
#include <sys/wait.h>

#include "util/base/clock.h"
#include "util/base/scoped.h"
#include "util/record/describe/processes.h"
#include "util/record/hook.h"
#include "util/record/ptrace/exec_check.h"
#include "util/record/ptrace/link.h"
#include "util/record/ptrace/stop_sample.h"
#include "util/record/ptrace/tracees.h"
#include "util/record/run/priority.h"

enum {
	/* A thread that has not run for this long is polled only in turn with the other idle ones.
	 */
	IDLE_AFTER_NS = 20000000,
	IDLE_POLLS_PER_ROUND = 32,
	/* That a thread ran since its last poll dates its registers only if that poll was recent.
	 */
	RECENT_POLL_PERIODS = 3,
	/* Each stopped thread waits while the others are read, so few are stopped at a time. */
	THREADS_PER_BATCH = 8,
	PERIOD_PER_NS_SPENT = 4,
	COST_SMOOTHING = 8, /* rounds */
	LONGEST_STOP_DELAY_NS = 100000000, /* after this, an interrupt is no longer waited for */
	DELAYED_ROUND_NS = 10000000, /* while sampling is off, rounds only poll */
	BACKDATING_NS = 10000000, /* how far back a mapping can be dated when it is noticed */
	REPORT_INTERVAL_NS = 20000000,
	MAX_BACKLOG_BYTES = 64 << 20,
	ARMING_NS = 5000000, /* in which the first thread of a burst must stop */
	BURST_OVERTIME_NS = 2000000, /* for which the end of a burst waits for a round */
	SETTLING_NS = 2000000, /* without a stop, before the tracer exits */
	CALL_STOP = SIGTRAP | 0x80,
};

struct traced_burst {
	ARRAY(struct watch) watches; /* empty unless one has been asked for */
	uint64_t round_ns; /* in which its threads are armed; 0 until then */
	uint64_t end_ns;
	struct burst_result result;
};

struct tracer {
	const struct tracer_settings *settings;
	struct link link;
	int signals_fd, timer_fd;
	uint64_t timer_ns; /* for which it is set, or 0 */
	struct tracees tracees;
	bool attached, sampling, leaving;
	uint64_t next_round_ns, round_ns, report_ns, settled_ns;
	uint64_t alarm_ns; /* the earliest deadline of a repaired call, or 0 */
	uint64_t cost_ns, usual_cost_ns; /* the CPU time of this round, and a moving average */
	size_t idle_turn; /* a position among the threads */
	ARRAY(int32_t) chosen; /* for this round */
	size_t interrupted_count; /* of those */
	size_t awaited; /* stops, of this batch */
	struct traced_burst burst;
	struct tracer_progress progress;
};

/* Where rounds are dear, as with many CPUs or in an emulator, they come less often than asked. */
static uint64_t period_ns(const struct tracer *tracer)
{
	return MAX(tracer->settings->timer->attr.sample_period,
		   PERIOD_PER_NS_SPENT * tracer->usual_cost_ns);
}

#define warn(tracer, ...) send_warning(tracer, xasprintf(__VA_ARGS__))

static void send_warning(struct tracer *tracer, char *text)
{
	link_add(&tracer->link, LINK_WARNING, text, strlen(text) + 1);
	free(text);
}

static void interrupt(struct tracee *thread, uint64_t time_ns)
{
	if (!thread->interrupted_ns && !ptrace(PTRACE_INTERRUPT, thread->tid, NULL, NULL))
		thread->interrupted_ns = time_ns;
}

static bool awaits_stop(const struct tracee *thread, uint64_t now_ns)
{
	return thread->interrupted_ns && now_ns < thread->interrupted_ns + LONGEST_STOP_DELAY_NS;
}

/* Attaching */

/* Returns 0 or an errno. */
static int seize(struct tracer *tracer, int32_t pid, int32_t tid)
{
	const struct record_request *request = tracer->settings->request;
	uint64_t options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC;

	if (request_follows_children(request))
		options |= PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK;
	if (ptrace(PTRACE_SEIZE, tid, NULL, ptrace_word(options)))
		return errno;
	tracees_add_existing(&tracer->tracees, pid, tid)->process->held_back =
		request_follows_command(request);
	return 0;
}

/*
 * A thread that is not yet traced may start another, so the list is read until it has no news. One
 * that a traced thread has started is refused here, and reports by itself.
 */
static int seize_process(struct tracer *tracer, int32_t pid)
{
	size_t at_first = tracer->tracees.list.count, before;
	int errnum = ESRCH;

	do {
		SCOPED(id_set) tids = { 0 };

		before = tracer->tracees.list.count;
		process_threads(&tids, pid);
		ARRAY_FOR_EACH(tid, &tids.ids)
			if (!tracees_find(&tracer->tracees, *tid))
				errnum = seize(tracer, pid, *tid);
	} while (tracer->tracees.list.count > before);
	return before > at_first ? 0 : errnum;
}

static int seize_target(struct tracer *tracer, int32_t id)
{
	struct task_status status;

	if (request_follows_children(tracer->settings->request))
		return seize_process(tracer, id);
	return task_status_read(&status, id) ? seize(tracer, status.pid, id) : ESRCH;
}

static void attach(struct tracer *tracer, struct cursor ids)
{
	struct attach_result first_refusal = { ESRCH };

	for (int32_t id; link_take(&ids, &id, sizeof(id));) {
		int errnum = seize_target(tracer, id);

		if (!errnum || errnum == ESRCH)
			continue;
		warn(tracer, "Task %d cannot be traced, and is not sampled: %s.", id,
		     strerror(errnum));
		if (!first_refusal.tid)
			first_refusal = (struct attach_result){ errnum, id };
	}
	if (tracer->tracees.list.count)
		first_refusal.errnum = 0;
	link_add(&tracer->link, LINK_ATTACHED, &first_refusal, sizeof(first_refusal));
	link_flush(&tracer->link);
	tracer->attached = true;
}

static void count_watched_time(struct tracer *tracer)
{
	tracer->progress.watched_ns += tracer->sampling ? tracer->tracees.running_ns : 0;
	tracer->tracees.running_ns = 0;
}

static void take_message(void *context, enum link_message kind, struct cursor body)
{
	struct tracer *tracer = context;

	if (kind == LINK_ATTACH)
		attach(tracer, body);
	if (kind == LINK_SAMPLE) {
		count_watched_time(tracer);
		link_take(&body, &tracer->sampling, sizeof(tracer->sampling));
		tracer->next_round_ns = 0;
	}
	for (struct watch watch; kind == LINK_WATCH && link_take(&body, &watch, sizeof(watch));)
		ARRAY_PUSH(&tracer->burst.watches, watch);
}

/* Bursts of watchpoints */

static void arm_if_watched(struct tracer *tracer, struct tracee *thread, uint64_t round_ns)
{
	struct traced_burst *burst = &tracer->burst;

	if (round_ns != burst->round_ns || tracer->leaving)
		return;
	ARRAY_FOR_EACH(watch, &burst->watches) {
		uint64_t began_ns = run_now_ns();

		if (watch->tid != thread->tid || thread->slots.armed || began_ns >= burst->end_ns)
			continue;
		if (debug_slots_arm(&thread->slots, watch))
			burst->result.armed = true;
		else if (errno && errno != ESRCH)
			burst->result.errnum = errno;
		thread->hit_ns = 0;
		thread->armed_ns = run_now_ns();
		burst->result.spent_ns += run_now_ns() - began_ns;
		burst->end_ns = run_now_ns() + BURST_NS;
	}
}

/*
 * Reports compare the times of hits, which the stops would blur: each is far longer than the gaps
 * between accesses. So hits are dated as if all threads had been armed at the round's time, and had
 * run on without a stop: a thread's first by the time since it was armed, and each further one by
 * the CPU time since the last.
 */
static uint64_t date_hit(struct tracer *tracer, struct tracee *thread)
{
	uint64_t now_ns = run_now_ns();

	tracees_poll_usage(&tracer->tracees, thread);
	if (thread->hit_ns && thread->usage.running_ns)
		thread->hit_ns += thread->usage.running_ns - thread->hit_running_ns;
	else
		thread->hit_ns = tracer->burst.round_ns + now_ns - thread->armed_ns;
	thread->hit_running_ns = thread->usage.running_ns;
	return thread->hit_ns;
}

static void take_hit(struct tracer *tracer, struct tracee *thread, uint64_t addr)
{
	SCOPED(buffer) record = { 0 };
	struct cpu_state state;

	if (!cpu_read(thread->tid, &state))
		return;
	struct sample_record hit = { .pid = thread->process->pid,
				     .tid = thread->tid,
				     .cpu = thread->cpu,
				     .time_ns = date_hit(tracer, thread),
				     .addr = addr };

	stop_sample_encode(&record, &tracer->settings->hit_attr, hit, &state);
	link_add(&tracer->link, LINK_HITS, record.bytes, record.size);
	tracer->burst.end_ns = run_now_ns() + BURST_NS;
}

static bool burst_has_expired(const struct tracer *tracer, uint64_t now_ns)
{
	return tracer->leaving || (tracer->burst.round_ns && now_ns >= tracer->burst.end_ns);
}

/* Interrupts the threads that are still armed. Returns whether there are any. */
static bool recall_armed_threads(struct tracer *tracer, uint64_t now_ns)
{
	bool any = false;

	ARRAY_FOR_EACH(watch, &tracer->burst.watches) {
		struct tracee *thread = tracees_find(&tracer->tracees, watch->tid);

		if (thread && thread->slots.armed) {
			if (!thread->is_group_stopped)
				interrupt(thread, now_ns);
			any = true;
		}
	}
	return any;
}

static void end_burst_if_due(struct tracer *tracer, uint64_t now_ns)
{
	struct traced_burst *burst = &tracer->burst;

	if (!burst->watches.count || !burst_has_expired(tracer, now_ns))
		return;
	if (!tracer->leaving && now_ns < burst->end_ns + BURST_OVERTIME_NS &&
	    tracer->round_ns < burst->end_ns)
		return;
	if (recall_armed_threads(tracer, now_ns))
		return;
	link_add(&tracer->link, LINK_BURST_OVER, &burst->result, sizeof(burst->result));
	ARRAY_FREE(&burst->watches);
	*burst = (struct traced_burst){ 0 };
	tracer->report_ns = now_ns;
}

/* Rounds */

/* A thread is on its CPU if it has been given it once more than it has left it. */
static bool is_on_cpu(const struct tracee *thread)
{
	struct task_status status;

	return task_status_read(&status, thread->tid) &&
	       thread->usage.turns > status.context_switches;
}

/* Of several threads that have just shared a CPU, the one that still has it stops at once. */
static void choose(struct tracer *tracer, const struct tracee *thread)
{
	ARRAY_FOR_EACH(tid, &tracer->chosen) {
		if (tracees_find(&tracer->tracees, *tid)->cpu != thread->cpu)
			continue;
		if (is_on_cpu(thread))
			*tid = thread->tid;
		return;
	}
	ARRAY_PUSH(&tracer->chosen, thread->tid);
}

static void poll_thread(struct tracer *tracer, struct tracee *thread, uint64_t now_ns)
{
	const struct id_set *cpus = &tracer->settings->request->cpus;
	bool recent = now_ns - thread->polled_ns <= RECENT_POLL_PERIODS * period_ns(tracer);

	thread->polled_ns = now_ns;
	if (!tracees_poll_usage(&tracer->tracees, thread))
		return;
	thread->active_ns = run_now_ns();
	if (!tracees_poll_state(&tracer->tracees, thread) || !tracer->sampling)
		tracees_update_mappings(&tracer->tracees, thread, 0);
	else if ((!cpus->ids.count || id_set_has(cpus, thread->cpu)) &&
		 (recent || is_on_cpu(thread)))
		choose(tracer, thread);
}

static bool is_idle(const struct tracee *thread)
{
	return thread->polled_ns > thread->active_ns + IDLE_AFTER_NS;
}

static void poll_threads(struct tracer *tracer, uint64_t now_ns)
{
	size_t count = tracer->tracees.list.count, first = tracer->idle_turn, idle_polls = 0;

	for (size_t step = 0; step < count; step++) {
		size_t at = (first + step) % count;
		struct tracee *thread = tracer->tracees.list.items[at];

		if (thread->process->held_back || thread->interrupted_ns)
			continue;
		if (is_idle(thread)) {
			if (idle_polls == IDLE_POLLS_PER_ROUND)
				continue;
			if (++idle_polls == IDLE_POLLS_PER_ROUND)
				tracer->idle_turn = at + 1;
		}
		poll_thread(tracer, thread, now_ns);
	}
}

static void interrupt_batch(struct tracer *tracer)
{
	while (tracer->interrupted_count < tracer->chosen.count &&
	       tracer->awaited < THREADS_PER_BATCH) {
		struct tracee *thread = tracees_find(
			&tracer->tracees, tracer->chosen.items[tracer->interrupted_count++]);

		if (!thread || thread->interrupted_ns)
			continue;
		interrupt(thread, tracer->round_ns);
		thread->wants_sample = thread->interrupted_ns;
		tracer->awaited += thread->wants_sample;
	}
}

static void begin_round(struct tracer *tracer, uint64_t now_ns)
{
	uint64_t began_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	uint64_t step_ns = tracer->sampling ? period_ns(tracer) : DELAYED_ROUND_NS;
	struct traced_burst *burst = &tracer->burst;

	tracer->usual_cost_ns =
		(tracer->usual_cost_ns * (COST_SMOOTHING - 1) + tracer->cost_ns) / COST_SMOOTHING;
	tracer->chosen.count = tracer->interrupted_count = tracer->awaited = 0;
	poll_threads(tracer, now_ns);
	tracer->round_ns = run_now_ns();
	/* Rounds that were missed are not made up for. */
	tracer->next_round_ns =
		MAX(tracer->next_round_ns + step_ns, tracer->round_ns + step_ns / 2);
	if (burst->watches.count && !burst->round_ns) {
		burst->round_ns = tracer->round_ns;
		burst->end_ns = tracer->round_ns + ARMING_NS;
	}
	interrupt_batch(tracer);
	tracer->cost_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns;
}

static void take_sample(struct tracer *tracer, struct tracee *thread, const struct cpu_state *state)
{
	const struct event *timer = tracer->settings->timer;
	struct sample_record sample = { .id = timer->ids.items[0],
					.pid = thread->process->pid,
					.tid = thread->tid,
					.cpu = thread->cpu,
					.time_ns = thread->interrupted_ns };

	if (sample.time_ns < tracer->tracees.horizon_ns)
		return;
	tracer->progress.stops++;
	tracees_update_mappings(&tracer->tracees, thread, state->ip);
	if (state->in_call)
		return;
	if (link_backlog(&tracer->link) > MAX_BACKLOG_BYTES)
		tracer->progress.lost++;
	else
		stop_sample_encode(&tracer->tracees.records, &timer->attr, sample, state);
	/* The turn in which it stopped must not make the next round think that it has run. */
	tracees_poll_usage(&tracer->tracees, thread);
	if (!state->is_32_bit && !call_repair_is_under_way(&thread->repair))
		arm_if_watched(tracer, thread, sample.time_ns);
}

/* Stops */

static void resume(struct tracer *tracer, struct tracee *thread, int signal)
{
	uint64_t deadline_ns = thread->repair.deadline_ns;
	int request = PTRACE_CONT;

	if (burst_has_expired(tracer, run_now_ns()))
		debug_slots_disarm(&thread->slots);
	if (thread->slots.stepping)
		request = PTRACE_SINGLESTEP;
	else if (thread->slots.armed || thread->repair.phase != REPAIR_NONE)
		request = PTRACE_SYSCALL;
	if (deadline_ns && (!tracer->alarm_ns || deadline_ns < tracer->alarm_ns))
		tracer->alarm_ns = deadline_ns;
	thread->active_ns = run_now_ns();
	ptrace(request, thread->tid, NULL, ptrace_word(signal));
}

/*
 * When the stopped thread's system call began: with its sleep, if its only turn since is the one
 * that stopped it. But a thread that woke by itself, and was stopped on entering its next call,
 * looks the same, and that call would time out early. So only a long sleep is worth the risk.
 */
static uint64_t in_call_since(struct tracer *tracer, struct tracee *thread)
{
	uint64_t turns = thread->usage.turns;

	if (!is_idle(thread))
		return run_now_ns();
	tracees_poll_usage(&tracer->tracees, thread);
	return thread->usage.turns == turns + 1 ? thread->active_ns : run_now_ns();
}

static void take_trap(struct tracer *tracer, struct tracee *thread)
{
	struct cpu_state state;

	if (!cpu_read(thread->tid, &state))
		return;
	call_repair_at_trap(&thread->repair, thread->tid, &state, in_call_since(tracer, thread));
	if (thread->wants_sample)
		take_sample(tracer, thread, &state);
}

/* Returns the signal to deliver, or 0. */
static int take_signal(struct tracer *tracer, struct tracee *thread, int number)
{
	uint64_t began_ns = run_now_ns(), addr = 0;
	enum trap_cause cause =
		number == SIGTRAP ? debug_slots_take_trap(&thread->slots, &addr) : TRAP_OF_PROGRAM;

	if (cause == TRAP_OF_PROGRAM) {
		debug_slots_disarm(&thread->slots);
		call_repair_at_signal(&thread->repair, thread->tid, number,
				      in_call_since(tracer, thread));
		return number;
	}
	if (cause == TRAP_OF_HIT)
		take_hit(tracer, thread, addr);
	tracer->burst.result.spent_ns += run_now_ns() - began_ns;
	return 0;
}

static int32_t event_tid(const struct tracee *thread)
{
	unsigned long tid = 0;

	ptrace(PTRACE_GETEVENTMSG, thread->tid, NULL, &tid);
	return (int32_t)tid;
}

/* Returns whether the thread is still traced. */
static bool take_exec(struct tracer *tracer, struct tracee *thread)
{
	tracees_note_exec(&tracer->tracees, thread, event_tid(thread));
	enum exec_conflict conflict = exec_check(thread->tid);

	if (conflict == EXEC_CONFLICT_PRIVILEGES)
		warn(tracer,
		     "%s ran without its setuid or setgid rights, which the kernel withholds from a traced program.",
		     thread->name);
	if (conflict != EXEC_CONFLICT_LEAK_CHECK)
		return true;
	warn(tracer,
	     "%s is not sampled: its leak sanitizer would fail under ptrace. Set ASAN_OPTIONS=detect_leaks=0, or build it without sanitizers.",
	     thread->name);
	ptrace(PTRACE_DETACH, thread->tid, NULL, NULL);
	return false;
}

static void take_birth(struct tracer *tracer, const struct tracee *creator)
{
	int32_t tid = event_tid(creator);

	if (!tracees_find(&tracer->tracees, tid))
		tracees_add_new(&tracer->tracees, tid, creator);
}

/* Any stop, and the thread's end, uses up a request to stop. */
static void forget_interrupt(struct tracer *tracer, struct tracee *thread)
{
	if (thread->wants_sample && thread->interrupted_ns == tracer->round_ns) {
		assert(tracer->awaited);
		tracer->awaited--;
	}
	thread->interrupted_ns = 0;
	thread->wants_sample = false;
}

static void take_stop(struct tracer *tracer, struct tracee *thread, int status)
{
	int event = status >> 16, number = WSTOPSIG(status), deliver = 0;
	bool group_stop = event == PTRACE_EVENT_STOP && number != SIGTRAP, traced = true;

	if (group_stop) {
		debug_slots_disarm(&thread->slots);
		call_repair_at_group_stop(&thread->repair, thread->tid);
	} else if (event == PTRACE_EVENT_STOP) {
		take_trap(tracer, thread);
	} else if (event == PTRACE_EVENT_EXEC) {
		traced = take_exec(tracer, thread);
	} else if (event) {
		take_birth(tracer, thread);
	} else if (number == CALL_STOP) {
		debug_slots_disarm(&thread->slots);
		call_repair_at_call(&thread->repair, thread->tid);
	} else {
		deliver = take_signal(tracer, thread, number);
	}
	forget_interrupt(tracer, thread);
	thread->is_group_stopped = group_stop;
	if (!traced)
		tracees_remove(&tracer->tracees, thread, false);
	else if (group_stop)
		ptrace(PTRACE_LISTEN, thread->tid, NULL, NULL);
	else
		resume(tracer, thread, deliver);
}

static void take_report(struct tracer *tracer, int32_t tid, int status)
{
	struct tracee *thread = tracees_find(&tracer->tracees, tid);

	if (!WIFSTOPPED(status)) {
		if (thread) {
			forget_interrupt(tracer, thread);
			tracees_remove(&tracer->tracees, thread, true);
		}
	} else if (thread || (thread = tracees_add_new(&tracer->tracees, tid, NULL))) {
		uint64_t began_ns = thread->wants_sample ? clock_ns(CLOCK_THREAD_CPUTIME_ID) : 0;

		take_stop(tracer, thread, status);
		tracer->cost_ns += began_ns ? clock_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns : 0;
	} else {
		ptrace(PTRACE_DETACH, tid, NULL, NULL);
	}
}

/* A program can stop as fast as it is resumed, so this ends when a round is due. */
static bool take_reports(struct tracer *tracer)
{
	int status;
	pid_t tid;

	while ((tid = waitpid(-1, &status, __WALL | WNOHANG)) > 0) {
		take_report(tracer, tid, status);
		if (!tracer->awaited && !tracer->leaving)
			interrupt_batch(tracer);
		if (run_now_ns() >= tracer->next_round_ns)
			return true;
	}
	/* A thread that is killed while it is being created may be traced without being listed. */
	tracer->leaving |= tracer->attached && tid < 0 && errno == ECHILD;
	return false;
}

/* The loop */

static void time_out_repaired_calls(struct tracer *tracer, uint64_t now_ns)
{
	if (!tracer->alarm_ns || now_ns < tracer->alarm_ns)
		return;
	tracer->alarm_ns = 0;
	ARRAY_FOR_EACH(thread, &tracer->tracees.list) {
		uint64_t deadline_ns = (*thread)->repair.deadline_ns;

		if (deadline_ns && now_ns >= deadline_ns)
			interrupt(*thread, now_ns);
		else if (deadline_ns && (!tracer->alarm_ns || deadline_ns < tracer->alarm_ns))
			tracer->alarm_ns = deadline_ns;
	}
}

static void report(struct tracer *tracer, uint64_t now_ns)
{
	struct tracees *tracees = &tracer->tracees;
	struct tracer_progress *progress = &tracer->progress;
	uint64_t horizon_ns = now_ns - BACKDATING_NS;

	ARRAY_FOR_EACH(thread, &tracees->list)
		if (awaits_stop(*thread, now_ns))
			horizon_ns = MIN(horizon_ns, (*thread)->interrupted_ns);
	tracees->horizon_ns = MAX(tracees->horizon_ns, horizon_ns);
	progress->horizon_ns = tracees->horizon_ns - 1;
	count_watched_time(tracer);
	progress->own_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	link_add(&tracer->link, LINK_RECORDS, tracees->records.bytes, tracees->records.size);
	link_add(&tracer->link, LINK_PROGRESS, progress, sizeof(*progress));
	link_flush(&tracer->link);
	tracees->records.size = 0;
	tracer->report_ns = now_ns + REPORT_INTERVAL_NS;
}

static void take_own_signals(struct tracer *tracer)
{
	struct signalfd_siginfo signals[4];
	ssize_t size = read(tracer->signals_fd, signals, sizeof(signals));

	for (ssize_t i = 0; i < size / (ssize_t)sizeof(*signals); i++)
		tracer->leaving |= signals[i].ssi_signo != SIGCHLD;
}

/*
 * A timeout would be set and cancelled several times in each round, and in a virtual machine that
 * costs as much as the round itself. So there is one timer, which is set only when its time
 * changes.
 */
static void set_timer(struct tracer *tracer, uint64_t until_ns, uint64_t left_ns)
{
	struct itimerspec once = { .it_value = { left_ns / NS_PER_SECOND,
						 left_ns % NS_PER_SECOND } };

	if (until_ns != tracer->timer_ns)
		timerfd_settime(tracer->timer_fd, 0, &once, NULL);
	tracer->timer_ns = until_ns;
}

/* Returns whether a tracee has something to report. */
static bool sleep_until(struct tracer *tracer, uint64_t until_ns)
{
	short wanted =
		(tracer->link.closed ? 0 : POLLIN) | (link_backlog(&tracer->link) ? POLLOUT : 0);
	struct pollfd fds[] = { { tracer->signals_fd, POLLIN },
				{ wanted ? tracer->link.fd : -1, wanted },
				{ tracer->timer_fd, POLLIN } };
	uint64_t now_ns = run_now_ns();

	if (until_ns > now_ns)
		set_timer(tracer, until_ns, until_ns - now_ns);
	poll(fds, COUNT_OF(fds), until_ns > now_ns ? -1 : 0);
	if (fds[0].revents)
		take_own_signals(tracer);
	if (fds[1].revents) {
		link_flush(&tracer->link);
		link_receive(&tracer->link, take_message, tracer);
		tracer->leaving |= tracer->link.closed;
	}
	if (fds[2].revents)
		tracer->timer_ns = 0;
	return fds[0].revents;
}

static uint64_t next_duty_ns(const struct tracer *tracer)
{
	uint64_t until_ns = tracer->next_round_ns;
	uint64_t burst_ns = tracer->burst.end_ns + BURST_OVERTIME_NS;

	if (tracer->burst.round_ns && burst_ns > run_now_ns())
		until_ns = MIN(until_ns, burst_ns);
	return tracer->alarm_ns ? MIN(until_ns, tracer->alarm_ns) : until_ns;
}

static void trace(struct tracer *tracer)
{
	for (bool reports = false; !tracer->leaving;) {
		uint64_t now_ns = run_now_ns();

		if (now_ns >= tracer->next_round_ns)
			begin_round(tracer, now_ns);
		end_burst_if_due(tracer, now_ns);
		time_out_repaired_calls(tracer, now_ns);
		/* By preference not while threads are stopping, which would have to wait. */
		if (now_ns >= tracer->report_ns + (tracer->awaited ? REPORT_INTERVAL_NS : 0))
			report(tracer, now_ns);
		reports |= sleep_until(tracer, reports ? 0 : next_duty_ns(tracer));
		reports = reports && take_reports(tracer);
	}
}

/* An interrupt that is still on its way would cut a call short with nobody left to repair it. */
static bool may_leave(const struct tracer *tracer, uint64_t now_ns)
{
	ARRAY_FOR_EACH(each, &tracer->tracees.list) {
		const struct tracee *thread = *each;

		if (thread->slots.armed || call_repair_binds_tracer(&thread->repair) ||
		    awaits_stop(thread, now_ns))
			return false;
	}
	return now_ns >= tracer->settled_ns && !link_backlog(&tracer->link);
}

static void leave(struct tracer *tracer)
{
	tracer->settled_ns = tracer->tracees.list.count ? run_now_ns() + SETTLING_NS : 0;
	tracer->progress.last = true;
	end_burst_if_due(tracer, run_now_ns());
	report(tracer, run_now_ns());
	for (;;) {
		tracer->next_round_ns = run_now_ns() + SETTLING_NS;
		bool reports = take_reports(tracer);

		tracer->tracees.records.size = 0;
		if (may_leave(tracer, run_now_ns()))
			return;
		sleep_until(tracer, reports ? 0 : tracer->next_round_ns);
	}
}

/*
 * In a group of its own and under another name, it escapes what is sent to the job or to every
 * "memprof". It keeps no descriptor that another process may be waiting to see closed.
 */
static void set_up_process(struct tracer *tracer, int fd)
{
	struct rlimit descriptors;
	sigset_t all, heeded;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setpgid(0, 0);
	prctl(PR_SET_NAME, "ptrace-sampler");
	tracer->link.fd = dup2(fd, STDIN_FILENO);
	closefrom(STDIN_FILENO + 1);
	sigemptyset(&heeded);
	sigaddset(&heeded, SIGCHLD);
	sigaddset(&heeded, SIGTERM);
	tracer->signals_fd = signalfd(-1, &heeded, SFD_NONBLOCK);
	if (!getrlimit(RLIMIT_NOFILE, &descriptors))
		setrlimit(RLIMIT_NOFILE,
			  &(struct rlimit){ descriptors.rlim_max, descriptors.rlim_max });
	tracer->timer_fd = timerfd_create(CLOCK_MONOTONIC, 0);
	priority_hasten(&(struct priority){ 0 });
}

_Noreturn void tracer_main(const struct tracer_settings *settings, int fd)
{
	struct tracer tracer = { .settings = settings, .tracees.tracking = settings->tracking };

	set_up_process(&tracer, fd);
	if (tracer.signals_fd >= 0 && tracer.timer_fd >= 0) {
		trace(&tracer);
		leave(&tracer);
	}
	_exit(0);
}
