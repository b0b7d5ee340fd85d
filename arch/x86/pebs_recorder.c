// SPDX-License-Identifier: GPL-2.0-only
/* Records with Intel's precise events: one for loads and one for stores on each kind of core. */
#include <inttypes.h>

#include "arch/x86/pt_recorder.h"
#include "util/base/scoped.h"
#include "util/record/recorder.h"

static const char pmu_prefix[] = "cpu"; /* or cpu_core, cpu_atom and cpu_lowpower */

/* POWER's core PMU has the same name and aliases, but no latency threshold. */
static bool drives(const struct pmu *pmu)
{
	return !strncmp(pmu->name, pmu_prefix, strlen(pmu_prefix)) &&
	       pmu_has(pmu, "events/mem-loads") && pmu_has(pmu, "format/ldlat");
}

static bool can_sample(const struct pmu *pmu)
{
	return drives(pmu) && pmu_number(pmu, "caps/max_precise", 1) > 0;
}

static bool probe(const struct host *host, struct error *why)
{
	SCOPED(pmu_list) cores = { 0 };

	pmu_list_find(&cores, host, pmu_prefix);
	ARRAY_FOR_EACH(pmu, &cores.pmus)
		if (can_sample(pmu))
			return true;
	if (!host_cpu_mentions("vendor_id", "GenuineIntel"))
		return error_set(why, "this is not an Intel processor");
	if (host_is_virtual())
		return pmu_event_blame_hypervisor("PEBS", why);
	error_set(why, "the kernel offers no precise mem-loads event on this processor");
	return error_remedy(why, "if the processor is newer than the kernel, update the kernel");
}

static bool needs_auxiliary_event(const struct event_spec *spec)
{
	struct perf_event_attr wanted = { 0 }, loads = { 0 };
	struct error ignored;

	return pmu_has(spec->pmu, "events/mem-loads-aux") &&
	       pmu_apply_terms(spec->pmu, spec->terms, &wanted, &ignored) &&
	       pmu_apply_terms(spec->pmu, "mem-loads", &loads, &ignored) &&
	       wanted.config == loads.config;
}

/* The kernel only wants it in the group. With a period that never runs out, it costs nothing. */
static bool add_auxiliary_event(struct plan *plan, const struct event_spec *loads,
				struct error *err)
{
	struct event_spec spec = { loads->pmu, "mem-loads-aux", loads->modifiers };
	struct planned_event *event = pmu_event_add(plan, &spec, err);

	if (!event)
		return false;
	event->auxiliary = true;
	event->attr.freq = false;
	event->attr.sample_period = UINT64_C(1) << 46;
	return true;
}

static bool plan_event(struct plan *plan, const struct event_spec *spec, struct error *err)
{
	if (plan->request->through_pt && !pt_recorder_add_leader(plan, spec, err))
		return false;
	size_t first = plan->events.count;

	if (needs_auxiliary_event(spec) && !add_auxiliary_event(plan, spec, err))
		return false;
	struct planned_event *event = pmu_event_add(plan, spec, err);

	if (!event)
		return false;
	event->leader = first;
	event->raises_nmi = true;
	/* An event that is not precise has no addresses. */
	event->attr.precise_ip = MAX(event->attr.precise_ip, 1);
	if (plan->request->through_pt)
		pt_recorder_adopt(plan, first);
	return true;
}

static bool plan_types(struct plan *plan, enum access_types types, struct error *err)
{
	struct latency_floor floor = plan->request->ldlat;
	SCOPED_FREE char *loads =
		xasprintf("mem-loads,ldlat=%" PRIu64, floor.given ? floor.cycles : DEFAULT_LDLAT);
	const struct load_store_recipe recipe = { loads, "P", plan_event };
	SCOPED(pmu_list) cores = { 0 };

	pmu_list_find(&cores, plan->host, pmu_prefix);
	ARRAY_FOR_EACH(pmu, &cores.pmus)
		if (can_sample(pmu) && !pmu_event_add_pair(plan, pmu, types, &recipe, err))
			return false;
	return true;
}

const struct recorder pebs_recorder = {
	.name = "pebs",
	.title = "Intel PEBS",
	.tags = (const struct event_tag[]){ { "ldlat-loads", WANT_LOADS },
					    { "ldlat-stores", WANT_STORES },
					    { 0 } },
	.works_through_pt = true,
	.probe = probe,
	.plan = plan_types,
	.drives = drives,
	.plan_event = plan_event,
	.describe_trace = pt_recorder_describe_trace,
};
