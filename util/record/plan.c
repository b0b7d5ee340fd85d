// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/plan.h"

bool plan_uses_cpu(const struct plan *plan, int32_t cpu)
{
	const struct id_set *chosen = &plan->request->cpus;

	return !chosen->ids.count || id_set_has(chosen, cpu);
}

void plan_place_event(const struct plan *plan, struct planned_event *event,
		      const struct id_set *cpus)
{
	id_set_fini(&event->cpus);
	ARRAY_FOR_EACH(cpu, &cpus->ids)
		if (plan_uses_cpu(plan, *cpu))
			id_set_add(&event->cpus, *cpu);
}

struct planned_event *plan_add_event(struct plan *plan, const char *name, const char *pmu,
				     uint32_t type)
{
	struct planned_event event = {
		.name = xstrdup(name),
		.pmu = xstrdup(pmu),
		.attr = { .type = type,
			  .size = PERF_ATTR_SIZE_VER7,
			  .sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
					 PERF_SAMPLE_TIME | PERF_SAMPLE_CPU },
		.leader = plan->events.count,
		.cpu_wide = request_is_cpu_wide(plan->request),
	};

	plan_place_event(plan, &event, &plan->host->online_cpus);
	ARRAY_PUSH(&plan->events, event);
	return ARRAY_LAST(&plan->events);
}

void plan_add_hook(struct plan *plan, struct run_hook hook)
{
	ARRAY_PUSH(&plan->hooks, hook);
}

const struct planned_event *plan_trace_event(const struct plan *plan)
{
	ARRAY_FOR_EACH(event, &plan->events)
		if (event->has_aux)
			return event;
	return NULL;
}

void plan_fini(struct plan *plan)
{
	ARRAY_FOR_EACH(hook, &plan->hooks)
		if (hook->free)
			hook->free(hook->self);
	ARRAY_FOR_EACH(event, &plan->events) {
		free(event->name);
		free(event->pmu);
		id_set_fini(&event->cpus);
	}
	ARRAY_FREE(&plan->hooks);
	ARRAY_FREE(&plan->events);
	free(plan->summary);
	notes_fini(&plan->notes);
	*plan = (struct plan){ 0 };
}
