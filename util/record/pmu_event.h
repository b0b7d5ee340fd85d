// SPDX-License-Identifier: GPL-2.0-only
/* What the events of all hardware recorders have in common. */
#pragma once

#include "util/record/plan.h"
#include "util/record/pmu.h"

enum {
	DEFAULT_FREQUENCY = 4000,
	DEFAULT_LDLAT = 30,
};

/* An event as perf spells it: pmu/terms/modifiers. */
struct event_spec {
	const struct pmu *pmu;
	const char *terms;
	const char *modifiers; /* of "ukpP" */
};

/* Whether any CPU of @pmu is among those to sample. */
bool pmu_event_has_cpus(const struct plan *plan, const struct pmu *pmu);

/*
 * Appends an event that samples addresses, data sources and weights, with the request's rate,
 * privilege levels and extra fields as far as the host permits them. NULL on failure.
 */
struct planned_event *pmu_event_add(struct plan *plan, const struct event_spec *spec,
				    struct error *err);

struct load_store_recipe {
	const char *load_terms;
	const char *modifiers;
	bool (*add)(struct plan *plan, const struct event_spec *spec, struct error *err);
};

/* For a core PMU with an alias for loads and one for stores. Warns if it lacks the latter. */
bool pmu_event_add_pair(struct plan *plan, const struct pmu *pmu, enum access_types types,
			const struct load_store_recipe *recipe, struct error *err);

/* Completes @why for a source whose PMU a hypervisor probably hides. Returns false. */
bool pmu_event_blame_hypervisor(const char *feature, struct error *why);
