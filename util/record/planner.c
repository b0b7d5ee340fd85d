// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/planner.h"

#include <inttypes.h>

#include "util/base/scoped.h"
#include "util/record/buffer_budget.h"
#include "util/record/nmi_meter.h"
#include "util/record/selection.h"
#include "util/record/threads/thread_watch.h"

static const uint64_t default_drain_interval_ns = 250000000;

static bool check_cpus(const struct plan *plan, struct error *err)
{
	const struct id_set *online = &plan->host->online_cpus;
	SCOPED(buffer) list = { 0 };

	id_list_format(&list, online->ids.items, online->ids.count);
	ARRAY_FOR_EACH(cpu, &plan->request->cpus.ids)
		if (!id_set_has(online, *cpu))
			return error_usage(err, "CPU %d is not among this machine's, which are %s",
					   *cpu, buffer_text(&list));
	return true;
}

static void warn_of_uncovered_cpus(struct plan *plan)
{
	SCOPED(id_set) uncovered = { 0 };
	SCOPED(buffer) list = { 0 };

	ARRAY_FOR_EACH(cpu, &plan->host->online_cpus.ids) {
		bool covered = !plan_uses_cpu(plan, *cpu);

		ARRAY_FOR_EACH(event, &plan->events)
			covered |= id_set_has(&event->cpus, *cpu);
		if (!covered)
			id_set_add(&uncovered, *cpu);
	}
	id_list_format(&list, uncovered.ids.items, uncovered.ids.count);
	if (list.size)
		notes_warn(&plan->notes, "What runs on CPU %s is not sampled: no event covers it.",
			   buffer_text(&list));
}

static void limit_frequency(struct plan *plan, struct planned_event *event)
{
	unsigned most = plan->host->max_frequency;

	if (event->use == EVENT_DERIVED || !event->attr.freq || event->attr.sample_freq <= most)
		return;
	event->attr.sample_freq = most;
	notes_warn(&plan->notes, "The rate is cut to kernel.perf_event_max_sample_rate, %u Hz.",
		   most);
}

static char *summarize(const struct plan *plan)
{
	const struct perf_event_attr *rate = &ARRAY_LAST(&plan->events)->attr;
	SCOPED(buffer) names = { 0 };

	ARRAY_FOR_EACH(event, &plan->events)
		if (!event->auxiliary)
			buffer_printf(&names, "%s%s", names.size ? " " : "", event->name);
	return xasprintf(rate->freq ? "%s at %" PRIu64 " Hz: %s" : "%s, one in %" PRIu64 ": %s",
			 plan->recorder->title, (uint64_t)rate->sample_period, buffer_text(&names));
}

static bool add_source_events(struct plan *plan, struct error *err)
{
	if (!check_cpus(plan, err) || !selection_plan(plan, err))
		return false;
	ARRAY_FOR_EACH(event, &plan->events)
		limit_frequency(plan, event);
	warn_of_uncovered_cpus(plan);
	if (!plan->summary)
		plan->summary = summarize(plan);
	plan->source_event_count = plan->events.count;
	return true;
}

/* Reports tasks and mappings, on every CPU: a mapping may be made on one that is not sampled. */
static void add_tracking_event(struct plan *plan)
{
	bool traced = plan_trace_event(plan);
	struct planned_event *event =
		plan_add_event(plan, "dummy:u", "software", PERF_TYPE_SOFTWARE);
	struct perf_event_attr *attr = &event->attr;

	ARRAY_FOR_EACH(cpu, &plan->host->online_cpus.ids)
		id_set_add(&event->cpus, *cpu);
	event->auxiliary = true;
	attr->config = PERF_COUNT_SW_DUMMY;
	attr->sample_period = 1;
	attr->exclude_kernel = attr->exclude_hv = true;
	attr->mmap = attr->mmap2 = attr->mmap_data = true;
	attr->comm = attr->comm_exec = attr->task = true;
	attr->context_switch = traced;
}

static void set_shared_attributes(const struct plan *plan, struct planned_event *event)
{
	const struct record_request *request = plan->request;
	struct perf_event_attr *attr = &event->attr;
	bool leads = event == &plan->events.items[event->leader];

	attr->sample_id_all = true;
	attr->read_format = PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_ID | PERF_FORMAT_LOST;
	attr->inherit = !event->cpu_wide &&
			(request_follows_children(request) || event == ARRAY_LAST(&plan->events));
	attr->disabled = leads;
	/* A user who may not sample the kernel may not ask for its frames either. */
	attr->exclude_callchain_kernel |=
		attr->exclude_kernel && (attr->sample_type & PERF_SAMPLE_CALLCHAIN);
	attr->enable_on_exec = leads && !event->cpu_wide && request_follows_command(request) &&
			       !(request->delay_ns && plan_is_source_event(plan, event));
	/* Waking at a quarter full, not the default half, leaves more time to drain the trace. */
	attr->aux_watermark = event->has_aux ? plan->buffers.aux_bytes / 4 : 0;
	/* A trace's timestamps convert only to the kernel's own clock. */
	attr->use_clockid = !plan_trace_event(plan);
	attr->clockid = attr->use_clockid ? request_clock(request) : 0;
}

bool planner_complete(struct plan *plan, const struct record_addon *addon, struct error *err)
{
	if (!add_source_events(plan, err))
		return false;
	if (addon && addon->plan && !addon->plan(addon->settings, plan, err))
		return false;
	thread_watch_plan(plan);
	nmi_meter_plan(plan);
	add_tracking_event(plan);
	if (!buffer_budget_apply(plan, err))
		return false;
	ARRAY_FOR_EACH(event, &plan->events)
		set_shared_attributes(plan, event);
	if (!plan->drain_interval_ns)
		plan->drain_interval_ns = default_drain_interval_ns;
	return true;
}
