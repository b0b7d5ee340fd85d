// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/soft/recorder.h"

#include <inttypes.h>
#include <sys/utsname.h>

#include "util/base/clock.h"
#include "util/record/run/calibrate.h"
#include "util/record/selection.h"
#include "util/record/soft/resolve/snapshot.h"
#include "util/record/soft/sampler.h"

enum {
	/* A sample can cost 20 us in a virtual machine, and all may take 5% of the time. */
	DEFAULT_FREQUENCY = 2000,
	DEAR_INTERRUPT_NS = 20000,
	SHORTEST_PERIOD_NS = 10000, /* the kernel's floor for its timer */
	/* Thread pointers and generated code must be read while the thread lives. */
	DRAIN_INTERVAL_NS = 20000000,
	/* At the default rate, a CPU writes about 1.5 MB a second. */
	SMALLEST_RING_BYTES = 64 << 10,
	USUAL_RING_BYTES = 512 << 10,
	LARGEST_RING_BYTES = 4 << 20,
	ALL_RINGS_BYTES = 64 << 20, /* above this, rings get no more than the usual size */
};

static const double default_budget = 0.02;

bool soft_probe(const struct host *host UNUSED, struct error *why)
{
	struct utsname name;
	const char *machine = uname(&name) ? "" : name.machine;

	return !strcmp(machine, "x86_64") || !strcmp(machine, "aarch64") ||
	       error_set(why, "it decodes x86-64 and AArch64 code, and this machine is %s",
			 machine);
}

uint64_t soft_requested_period_ns(const struct record_request *request, unsigned default_frequency)
{
	unsigned frequency = request->frequency ? request->frequency : default_frequency;

	return request->period ? request->period : NS_PER_SECOND / frequency;
}

static uint64_t choose_period_ns(struct plan *plan)
{
	uint64_t shortest =
		MAX(NS_PER_SECOND / MAX(plan->host->max_frequency, 1), SHORTEST_PERIOD_NS);
	uint64_t period = soft_requested_period_ns(plan->request, DEFAULT_FREQUENCY);

	if (period < shortest)
		notes_warn(
			&plan->notes,
			"The kernel allows a timer sample every %" PRIu64
			" ns at most (see kernel.perf_event_max_sample_rate), so that is the period.",
			shortest);
	return MAX(period, shortest);
}

static bool check_request(struct plan *plan, struct error *err)
{
	const struct record_request *request = plan->request;

	if (request->scope == SCOPE_KERNEL)
		return error_usage(err, "the software sampler cannot see kernel code");
	if (request->types && request->types != WANT_BOTH)
		notes_warn(
			&plan->notes,
			"Finding contention with the software sampler takes both loads and stores.");
	if (request->ldlat.given)
		notes_warn(&plan->notes,
			   "The software sampler measures no latency: --ldlat is ignored.");
	if (request->phys_addr || request->data_page_size)
		notes_warn(&plan->notes,
			   "The software sampler sees no physical addresses or page sizes.");
	return true;
}

static size_t add_event(struct plan *plan, const char *name, enum event_use use, uint64_t fields,
			uint64_t period_ns)
{
	struct planned_event *event = plan_add_event(plan, name, "software", PERF_TYPE_SOFTWARE);

	event->use = use;
	event->attr.config = request_is_cpu_wide(plan->request) ? PERF_COUNT_SW_CPU_CLOCK :
								  PERF_COUNT_SW_TASK_CLOCK;
	event->attr.sample_period = period_ns;
	event->attr.sample_type |= fields;
	event->attr.exclude_kernel = 1;
	event->attr.exclude_hv = 1;
	event->attr.exclude_callchain_kernel = !!(fields & PERF_SAMPLE_CALLCHAIN);
	return plan->events.count - 1;
}

static void add_events(struct plan *plan, struct sampler_settings *settings)
{
	uint64_t chain = plan->request->call_graph ? PERF_SAMPLE_CALLCHAIN : 0;
	uint64_t period_ns = settings->period_ns;

	settings->timer_event = add_event(plan, "timer", EVENT_CONSUMED,
					  settings->unwinds_chains ? 0 : chain, period_ns);
	struct perf_event_attr *timer = &ARRAY_LAST(&plan->events)->attr;

	snapshot_request(timer, settings->set);
	timer->sample_stack_user =
		MAX(timer->sample_stack_user, plan->request->unwound_stack_bytes);
	for (unsigned role = 0; role < ROLE_COUNT; role++)
		if (role != ROLE_WATCHPOINT || settings->watchpoints)
			settings->events[role] =
				add_event(plan, soft_event_name(role), EVENT_DERIVED,
					  SOFT_SAMPLE_FIELDS | (role == ROLE_MEASURED ? chain : 0),
					  period_ns);
}

/* A user who sets the rate, or the moments to sample, gets all that was asked for. */
static double choose_budget(const struct record_request *request)
{
	if (request->overhead > 0)
		return request->overhead < 1 ? request->overhead : 0;
	return request->period || request->frequency || request->control ? 0 : default_budget;
}

bool soft_plan_events(struct plan *plan, struct sampler_settings *settings, struct error *err)
{
	settings->set = selection_instruction_set(plan->request);
	settings->watchpoints = !plan->request->no_watchpoints && settings->types == WANT_BOTH;
	settings->budget = choose_budget(plan->request);
	settings->unwinds_chains = plan->request->unwound_stack_bytes;
	if (!settings->set)
		return error_set(err, "the software sampler has no decoder for this machine");
	if (!check_request(plan, err))
		return false;
	add_events(plan, settings);
	plan->drain_interval_ns = DRAIN_INTERVAL_NS;
	plan->summary = xasprintf("%s at %g Hz", plan->recorder->title,
				  (double)NS_PER_SECOND / (double)settings->period_ns);
	return true;
}

/*
 * Among very many busy threads the recorder may wait seconds for a CPU, so the rings are as large
 * as the mlock limit allows, once the watchpoints have their share of it.
 */
static uint64_t choose_ring_bytes(const struct host *host, const struct sampler_settings *settings)
{
	uint64_t kept =
		settings->watchpoints ? burst_perf_locked_bytes(settings->set, host->page_size) : 0;
	uint64_t room = host->lockable_bytes - MIN(host->lockable_bytes, kept);
	uint64_t cpus = host->online_cpus.ids.count, bytes = LARGEST_RING_BYTES;

	while (bytes > USUAL_RING_BYTES && cpus * bytes > ALL_RINGS_BYTES)
		bytes /= 2;
	while (bytes > SMALLEST_RING_BYTES && cpus * (bytes + host->page_size) > room)
		bytes /= 2;
	return bytes;
}

static uint64_t measure_interrupt(void *source UNUSED, struct run *run, size_t timer_event)
{
	uint64_t cost_ns = calibrate_sample_cost(&run_events(run)->list.items[timer_event].attr);

	return cost_ns ? cost_ns : DEAR_INTERRUPT_NS;
}

static bool make_plan(struct plan *plan, enum access_types types, struct error *err)
{
	struct sampler_settings settings = { .types = types,
					     .period_ns = choose_period_ns(plan),
					     .tick_cost_ns = measure_interrupt };

	if (!soft_plan_events(plan, &settings, err))
		return false;
	plan->buffers.data_bytes = choose_ring_bytes(plan->host, &settings);
	plan_add_hook(plan,
		      sampler_hook(&settings,
				   burst_perf_driver(settings.set, request_clock(plan->request))));
	return true;
}

const struct recorder soft_recorder = {
	.name = "soft",
	.title = "the software sampler",
	.probe = soft_probe,
	.plan = make_plan,
};
