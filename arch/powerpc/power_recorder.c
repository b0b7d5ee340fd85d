// SPDX-License-Identifier: GPL-2.0-only
/* Records with POWER's marked-instruction events, which need no precise level. */
#include "util/base/scoped.h"
#include "util/record/pmu_event.h"
#include "util/record/recorder.h"

static const char pmu_name[] = "cpu";

/* Intel's core PMU has the same name and aliases, and a latency threshold too. */
static bool drives(const struct pmu *pmu)
{
	return !strcmp(pmu->name, pmu_name) && pmu_has(pmu, "events/mem-loads") &&
	       !pmu_has(pmu, "format/ldlat");
}

static bool probe(const struct host *host, struct error *why)
{
	SCOPED(pmu) pmu = { 0 };

	if (pmu_find(&pmu, host, pmu_name) && drives(&pmu))
		return true;
	if (!host_cpu_mentions("cpu", "POWER"))
		return error_set(why, "this is not a POWER processor");
	error_set(why, "the kernel offers no mem-loads event on this processor");
	return error_remedy(why, "use POWER9 or later, and not in an older compatibility mode");
}

static bool plan_event(struct plan *plan, const struct event_spec *spec, struct error *err)
{
	return pmu_event_add(plan, spec, err) != NULL;
}

static bool plan_types(struct plan *plan, enum access_types types, struct error *err)
{
	static const struct load_store_recipe recipe = { "mem-loads", "", plan_event };
	SCOPED(pmu) pmu = { 0 };

	if (plan->request->ldlat.cycles)
		notes_warn(&plan->notes, "--ldlat is ignored: POWER has no latency filter.");
	return !pmu_find(&pmu, plan->host, pmu_name) ||
	       pmu_event_add_pair(plan, &pmu, types, &recipe, err);
}

const struct recorder power_recorder = {
	.name = "power",
	.title = "POWER marked events",
	.tags = (const struct event_tag[]){ { "ldlat-loads", WANT_LOADS },
					    { "ldlat-stores", WANT_STORES },
					    { 0 } },
	.probe = probe,
	.plan = plan_types,
	.drives = drives,
	.plan_event = plan_event,
};
