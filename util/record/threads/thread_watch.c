// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/threads/thread_watch.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include "util/base/clock.h"
#include "util/base/scoped.h"
#include "util/perfdata/task_records.h"
#include "util/record/describe/processes.h"
#include "util/record/recorder.h"
#include "util/record/run/targets.h"
#include "util/record/threads/thread_poller.h"

enum {
	THREADS_PER_ROUND = 24,
	SHORTEST_INTERVAL_NS = 5 * NS_PER_MS,
	WAKE_UP_NS = 20000, /* what a wake-up costs the thread that it displaces */
	/* Polling takes 1/400 of the time of each of the program's CPUs, up to this many. */
	BUDGET_DIVISOR = 400,
	BUDGET_CPUS = 16,
	SPARE_CPU_DIVISOR = 25, /* or this part of a CPU that the program leaves idle */
	/* A dearer round has loaded unwind tables, which it does once, or has lost its CPU. */
	DEAREST_ROUND_NS = NS_PER_MS,
	DRAIN_INTERVAL_NS = 20 * NS_PER_MS, /* a thread is polled only once its FORK is drained */
	FAULT_PERIOD = 251, /* a prime, so as not to beat with a loop */
	MAX_FAULT_SAMPLES = 1 << 16,
	TIMED_PAGES = 512,
	LATER_EVENTS = 3, /* ours, and those that the planner may add after it */
	SPARE_DESCRIPTORS = 256,
};

struct thread_watch {
	struct thread_times times;
	struct stack_table stacks;
	struct thread_poller poller;
	bool begun;
	int64_t clock_offset_ns;
	uint64_t clock_read_ns;
	uint64_t cost_ns; /* of the round in progress */

	size_t fault_event; /* SIZE_MAX if there is none */
	uint64_t fault_samples_seen, fault_stride;

	struct id_set processes; /* whose usage is that of the whole run */
	struct cpu_usage usage_before;
	char *cpu_stat_path;
	uint64_t throttled_before;
};

/* On the recording's clock. Its offset takes time to measure, and drifts slowly. */
static uint64_t recording_time(struct thread_watch *watch, const struct run *run)
{
	if (run_now_ns() - watch->clock_read_ns > NS_PER_SECOND) {
		watch->clock_offset_ns = run_clock_offset_ns(run);
		watch->clock_read_ns = run_now_ns();
	}
	return run_now_ns() + watch->clock_offset_ns;
}

static bool read_usage(const struct id_set *processes, struct cpu_usage *usage)
{
	bool complete = processes->ids.count;

	ARRAY_FOR_EACH(pid, &processes->ids)
		complete &= process_add_usage(*pid, usage);
	return complete;
}

/* Threads that ran before the recording come as COMM records; the command does not. */
static bool start(void *self, struct run *run, struct error *err UNUSED)
{
	struct thread_watch *watch = self;
	const struct record_request *request = run_plan(run)->request;
	const struct targets *targets = run_targets(run);
	int32_t first = targets->threads.items[0];

	if (!request_attaches(request)) {
		id_set_add(&watch->processes, first);
		thread_poller_add(&watch->poller, (struct live_task){ first, first }, 0, false);
	} else if (!request->tids.ids.count) {
		ARRAY_FOR_EACH(pid, &targets->processes.ids)
			id_set_add(&watch->processes, *pid);
	}
	watch->cpu_stat_path = process_cpu_stat_path(first);
	return true;
}

static uint64_t allowed_cpus(int32_t tid)
{
	cpu_set_t sets[CPU_LIMIT / CPU_SETSIZE];

	return sched_getaffinity(tid, sizeof(sets), sets) ? 0 : CPU_COUNT_S(sizeof(sets), sets);
}

/* Of the whole recording, or of one of its files. */
static void begin_span(struct thread_watch *watch, struct run *run, uint64_t from_ns)
{
	watch->times.run.from_ns = from_ns;
	watch->times.run.allowed_cpus = allowed_cpus(run_targets(run)->threads.items[0]);
	watch->usage_before = (struct cpu_usage){ 0 };
	watch->times.run.has_usage = read_usage(&watch->processes, &watch->usage_before);
	watch->throttled_before = cpu_stat_throttled_periods(watch->cpu_stat_path);
	watch->fault_stride = 1;
}

static void begin_sampling(void *self, struct run *run)
{
	struct thread_watch *watch = self;

	watch->begun = true;
	begin_span(watch, run, recording_time(watch, run));
	thread_poller_poll(&watch->poller, SIZE_MAX, watch->times.run.from_ns);
}

/* When the list is full, every second sample goes, and from then on half as many are kept. */
static void add_fault(struct thread_watch *watch, const struct sample_record *sample)
{
	__typeof__(watch->times.faults) *faults = &watch->times.faults;

	if (watch->fault_samples_seen++ % watch->fault_stride)
		return;
	ARRAY_PUSH(faults, (struct fault_sample){ sample->tid, sample->time_ns, sample->addr,
						  stack_table_add_sample(&watch->stacks, sample) });
	if (faults->count < MAX_FAULT_SAMPLES)
		return;
	faults->count /= 2;
	for (size_t i = 0; i < faults->count; i++)
		faults->items[i] = faults->items[2 * i];
	watch->fault_stride *= 2;
}

static void follow_task(struct thread_watch *watch, const struct record_request *request,
			const struct observed_record *observed)
{
	const struct record *record = &observed->record;
	uint64_t time_ns = observed->origin.time_ns;
	struct task_change change;
	struct live_task task;

	if (record->type == PERF_RECORD_COMM && !time_ns) {
		struct cursor in = record->body;

		task.pid = (int32_t)cursor_u32(&in);
		task.tid = (int32_t)cursor_u32(&in);
		if (request_follows_children(request) || id_set_has(&request->tids, task.tid))
			thread_poller_add(&watch->poller, task, 0, false);
	} else if (record->type == PERF_RECORD_FORK && request_follows_children(request) &&
		   task_change_parse(&change, &task.pid, &task.tid, record)) {
		thread_poller_add(&watch->poller, task, time_ns,
				  watch->begun && time_ns >= watch->times.run.from_ns);
	} else if (record->type == PERF_RECORD_EXIT &&
		   task_change_parse(&change, &task.pid, &task.tid, record)) {
		thread_poller_end(&watch->poller, task.tid, time_ns);
	}
}

static bool observe(void *self, struct run *run, const struct observed_record *observed,
		    struct error *err UNUSED)
{
	struct thread_watch *watch = self;
	struct sample_record sample;

	if (observed->record.type != PERF_RECORD_SAMPLE) {
		stack_table_follow(&watch->stacks, &observed->record);
		follow_task(watch, run_plan(run)->request, observed);
	} else if (observed->event == watch->fault_event && watch->begun &&
		   observed->origin.time_ns >= watch->times.run.from_ns &&
		   sample_record_parse(&sample, observed->attr, &observed->record)) {
		add_fault(watch, &sample);
	}
	return true;
}

/*
 * A round that cost 100 us is followed, on two busy CPUs, by a pause of 20 ms. So more threads make
 * the polls of each rarer, and never make polling dearer. The pause varies, so as not to beat with
 * a periodic program.
 */
static uint64_t pause_after_round(struct thread_watch *watch)
{
	uint64_t cpus = MIN(MAX(watch->times.run.allowed_cpus, 1), BUDGET_CPUS);
	bool has_spare_cpu = watch->poller.runnable_count < watch->times.run.allowed_cpus;
	uint64_t divisor = has_spare_cpu ? SPARE_CPU_DIVISOR : BUDGET_DIVISOR / cpus;
	uint64_t mean_ns =
		MAX(MIN(watch->cost_ns, DEAREST_ROUND_NS) * divisor, SHORTEST_INTERVAL_NS);

	watch->cost_ns = 0;
	return mean_ns / 2 + (uint64_t)((double)mean_ns * rand_r(&watch->poller.random) / RAND_MAX);
}

static bool tick(void *self, struct run *run, uint64_t now_ns UNUSED, uint64_t *next_ns,
		 struct error *err UNUSED)
{
	struct thread_watch *watch = self;
	uint64_t time_ns = recording_time(watch, run);
	uint64_t cpu_before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);

	if (thread_poller_check_delay_ns(&watch->poller))
		thread_poller_check_hold(&watch->poller, time_ns);
	else
		thread_poller_poll(&watch->poller, THREADS_PER_ROUND, time_ns);
	watch->cost_ns += clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns + WAKE_UP_NS;
	uint64_t delay_ns = thread_poller_check_delay_ns(&watch->poller);

	*next_ns = run_now_ns() + (delay_ns ? delay_ns : pause_after_round(watch));
	return true;
}

static uint64_t timeval_ns(struct timeval time)
{
	return time.tv_sec * (uint64_t)NS_PER_SECOND + time.tv_usec * UINT64_C(1000);
}

static void account_for_usage(struct thread_watch *watch, const struct run *run)
{
	const struct rusage *reaped =
		request_attaches(run_plan(run)->request) ? NULL : run_command_usage(run);
	const struct cpu_usage *before = &watch->usage_before;
	struct polled_run *whole = &watch->times.run;
	struct cpu_usage after = { 0 };

	if (reaped)
		after = (struct cpu_usage){ timeval_ns(reaped->ru_utime),
					    timeval_ns(reaped->ru_stime),
					    reaped->ru_minflt + reaped->ru_majflt,
					    reaped->ru_majflt };
	else
		whole->has_usage &= read_usage(&watch->processes, &after);
	whole->usage = (struct cpu_usage){ growth(before->user_ns, after.user_ns),
					   growth(before->kernel_ns, after.kernel_ns),
					   growth(before->faults, after.faults),
					   growth(before->major_faults, after.major_faults) };
}

static void end_span(struct thread_watch *watch, struct run *run)
{
	struct polled_run *whole = &watch->times.run;
	uint64_t now_ns = recording_time(watch, run);

	whole->until_ns = MAX(now_ns, whole->from_ns);
	account_for_usage(watch, run);
	whole->throttled_periods =
		growth(watch->throttled_before, cpu_stat_throttled_periods(watch->cpu_stat_path));
}

static void stop(void *self, struct run *run)
{
	struct thread_watch *watch = self;

	if (!watch->begun)
		return;
	end_span(watch, run);
	thread_poller_poll(&watch->poller, SIZE_MAX, watch->times.run.until_ns);
}

/* The kernel does not say how long faults took, so the reports estimate it from ours. */
static uint64_t time_a_fault(size_t page_size)
{
	size_t size = TIMED_PAGES * page_size;
	uint64_t before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		return 0;
	madvise(pages, size, MADV_NOHUGEPAGE);
	for (volatile char *page = pages; page < pages + size; page += page_size)
		*page = 1;
	munmap(pages, size);
	return (clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns) / TIMED_PAGES;
}

static void write_times(struct thread_watch *watch, struct run *run)
{
	struct thread_times *times = &watch->times;

	times->run.page_size = sysconf(_SC_PAGESIZE);
	if (!times->run.fault_cost_ns)
		times->run.fault_cost_ns = time_a_fault(times->run.page_size);
	thread_poller_finish(&watch->poller);
	HASH_FOR_EACH(stack, &watch->stacks.stacks, struct polled_stack)
		ARRAY_PUSH(&times->stacks, *stack);
	ARRAY_FOR_EACH(fault, &times->faults)
		fault->faults = FAULT_PERIOD * watch->fault_stride;
	thread_times_write(run_writer(run), times);
}

static void end_part(void *self, struct run *run)
{
	struct thread_watch *watch = self;
	struct thread_times *times = &watch->times;

	if (!watch->begun)
		return;
	end_span(watch, run);
	write_times(watch, run);
	thread_poller_restart(&watch->poller);
	hash_table_clear(&watch->stacks.stacks);
	times->stacks.count = times->faults.count = 0;
	begin_span(watch, run, times->run.until_ns);
}

static bool finish(void *self, struct run *run, struct notes *notes UNUSED,
		   struct error *err UNUSED)
{
	struct thread_watch *watch = self;

	if (watch->begun)
		write_times(watch, run);
	return true;
}

static void thread_watch_free(void *self)
{
	struct thread_watch *watch = self;

	thread_poller_fini(&watch->poller);
	stack_table_fini(&watch->stacks);
	thread_times_fini(&watch->times);
	id_set_fini(&watch->processes);
	free(watch->cpu_stat_path);
	free(watch);
}

/* NULL on a machine for which we have no decoder. */
static const struct instruction_set *host_instruction_set(const struct record_request *request)
{
	const struct instruction_set *const *set = request->instruction_sets;
	struct utsname name;

	if (!set || uname(&name))
		return NULL;
	while (*set && strcmp((*set)->uname_machine, name.machine) != 0)
		set++;
	return *set;
}

static size_t add_fault_event(struct plan *plan, const struct instruction_set *set)
{
	struct planned_event *event =
		plan_add_event(plan, "page-faults:u", "software", PERF_TYPE_SOFTWARE);

	event->use = EVENT_CONSUMED;
	event->auxiliary = event->optional = true;
	event->attr.config = PERF_COUNT_SW_PAGE_FAULTS;
	event->attr.sample_period = FAULT_PERIOD;
	event->attr.sample_type |= PERF_SAMPLE_ADDR;
	event->attr.exclude_kernel = event->attr.exclude_hv = true;
	if (set)
		snapshot_request(&event->attr, set);
	return plan->events.count - 1;
}

/* An event takes a descriptor for each thread and CPU, and this one must not cost the recording. */
static bool has_room_for_event(const struct plan *plan)
{
	SCOPED(id_set) threads = { 0 };
	struct rlimit limit;

	ARRAY_FOR_EACH(pid, &plan->request->pids.ids)
		process_threads(&threads, *pid);
	ARRAY_FOR_EACH(tid, &plan->request->tids.ids)
		process_threads(&threads, *tid);
	uint64_t each = MAX(threads.ids.count, 1) * plan->host->online_cpus.ids.count;

	return !getrlimit(RLIMIT_NOFILE, &limit) &&
	       (plan->events.count + LATER_EVENTS) * each + SPARE_DESCRIPTORS <= limit.rlim_max;
}

void thread_watch_plan(struct plan *plan)
{
	if (plan->request->no_thread_times || request_is_cpu_wide(plan->request))
		return;
	struct thread_watch *watch = xcalloc(1, sizeof(*watch));
	const struct instruction_set *set = host_instruction_set(plan->request);

	watch->stacks.resolver.set = set;
	watch->poller.times = &watch->times;
	watch->poller.stacks = &watch->stacks;
	watch->times.run.by_ptrace = plan->recorder->without_perf_events;
	watch->times.run.samples_faults = !watch->times.run.by_ptrace && has_room_for_event(plan);
	watch->fault_event =
		watch->times.run.samples_faults ? add_fault_event(plan, set) : SIZE_MAX;
	if (!plan->drain_interval_ns || plan->drain_interval_ns > DRAIN_INTERVAL_NS)
		plan->drain_interval_ns = DRAIN_INTERVAL_NS;
	plan_add_hook(plan, (struct run_hook){ .self = watch,
					       .start = start,
					       .begin_sampling = begin_sampling,
					       .observe = observe,
					       .tick = tick,
					       .end_part = end_part,
					       .stop = stop,
					       .finish = finish,
					       .free = thread_watch_free });
}
