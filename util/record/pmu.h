// SPDX-License-Identifier: GPL-2.0-only
/* A performance monitoring unit, as sysfs describes it. */
#pragma once

#include <linux/perf_event.h>

#include "util/record/host.h"

struct pmu {
	char *name;
	uint32_t type;
	struct id_set cpus; /* the online CPUs that have it */
};

/* False if the machine has no PMU of that name. */
bool pmu_find(struct pmu *pmu, const struct host *host, const char *name);
void pmu_fini(struct pmu *pmu);

struct pmu_list {
	ARRAY(struct pmu) pmus;
};

/* Those whose names start with @prefix. */
void pmu_list_find(struct pmu_list *list, const struct host *host, const char *prefix);
void pmu_list_fini(struct pmu_list *list);

/* @file is such as "events/mem-loads" or "caps/min_interval". */
char *pmu_text(const struct pmu *pmu, const char *file); /* to free; NULL if there is none */
bool pmu_has(const struct pmu *pmu, const char *file);
int64_t pmu_number(const struct pmu *pmu, const char *file, int64_t otherwise);

/*
 * Applies a comma list of event aliases, format fields with or without "=VALUE", and config=,
 * config1=, config2=, period= and freq=. A later term replaces an earlier one.
 * Failures are usage errors.
 */
bool pmu_apply_terms(const struct pmu *pmu, const char *terms, struct perf_event_attr *attr,
		     struct error *err);

/* The bits of a format field within its config word; 0 if there is no such field. */
uint64_t pmu_field_mask(const struct pmu *pmu, const char *field);
/* Whether any of those bits is set in @attr. */
bool pmu_field_is_set(const struct pmu *pmu, const char *field, const struct perf_event_attr *attr);
