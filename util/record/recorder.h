// SPDX-License-Identifier: GPL-2.0-only
/* A source of memory samples, as far as recording goes. arch/sources.c lists them, best first. */
#pragma once

#include "util/record/plan.h"

struct event_spec;
struct pmu;

struct event_tag {
	const char *name; /* for -e; NULL ends a list */
	enum access_types types;
};

struct recorder {
	const char *name; /* for --source: "spe", "pebs", "ibs", "power", "soft", "ptrace" */
	const char *title; /* "Arm SPE", "the software sampler" */
	const struct event_tag *tags; /* may be NULL */
	/* Whether this machine has the source. If not, @why has the reason and the remedy. */
	bool (*probe)(const struct host *host, struct error *why);
	/*
	 * Adds events and hooks and sets the summary. What cannot be had is a warning in the plan's
	 * notes; a combination that cannot work is a usage error. @types is never 0.
	 */
	bool (*plan)(struct plan *plan, enum access_types types, struct error *err);
	/* The kernel opens none of the plan's events: the recorder's own hook writes their records.
	 */
	bool without_perf_events;

	/* The rest is for hardware. */
	bool works_through_pt;
	/*
	 * Whether the events that the user spells out for @pmu go to plan_event(). Uses its name.
	 */
	bool (*drives)(const struct pmu *pmu);
	bool (*plan_event)(struct plan *plan, const struct event_spec *spec, struct error *err);
	/* Appends the AUXTRACE_INFO record of a plan that has an AUX area. */
	void (*describe_trace)(const struct plan *plan, const struct perf_event_mmap_page *page,
			       struct buffer *out);
};

/* Something recorded beside the samples, whatever their source. */
struct record_addon {
	/* Called after the recorder's, and again for each further plan that is tried. */
	bool (*plan)(const void *settings, struct plan *plan, struct error *err);
	const void *settings;
};
