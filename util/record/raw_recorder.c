// SPDX-License-Identifier: GPL-2.0-only
/* Events of PMUs that memprof knows nothing about, opened as they are spelled. */
#include "util/record/pmu_event.h"
#include "util/record/selection.h"

static const struct {
	const char *pmu, *title, *remedy;
} branch_tracers[] = {
	{ "intel_bts", "Intel BTS", "leave out -e to sample loads and stores" },
	{ "intel_pt", "Intel PT by itself", "--aux-output sends PEBS samples through it" },
	{ "cs_etm", "CoreSight", "leave out -e to sample loads and stores" },
};

static bool probe(const struct host *host UNUSED, struct error *why UNUSED)
{
	return true;
}

static bool plan_event(struct plan *plan, const struct event_spec *spec, struct error *err)
{
	for (size_t i = 0; i < COUNT_OF(branch_tracers); i++) {
		if (strcmp(spec->pmu->name, branch_tracers[i].pmu) != 0)
			continue;
		error_usage(err, "%s records branches, with no data addresses and no call graphs",
			    branch_tracers[i].title);
		return error_remedy(err, "%s", branch_tracers[i].remedy);
	}
	return pmu_event_add(plan, spec, err) != NULL;
}

const struct recorder raw_recorder = {
	.name = "raw",
	.title = "raw events",
	.probe = probe,
	.plan_event = plan_event,
};
