// SPDX-License-Identifier: GPL-2.0-only
/*
 * The events that a run will open, and who takes part in it. Making a plan changes nothing on the
 * machine: it may be printed, or dropped for another.
 */
#pragma once

#include <linux/perf_event.h>

#include "util/base/notes.h"
#include "util/record/hook.h"
#include "util/record/host.h"
#include "util/record/request.h"

enum event_use {
	EVENT_RECORDED, /* opened; its samples go to the file */
	EVENT_CONSUMED, /* opened; its samples go to the hooks alone, and the file omits it */
	EVENT_DERIVED, /* never opened; a hook writes its samples, with run_add_sample() */
};

/* Which samples the recorder keeps, where the kernel cannot choose. Zeroed keeps all. */
struct sample_choice {
	enum access_types types;
	enum privilege_scope scope;
	bool targets_only; /* of an event that is CPU-wide although the request names tasks */
};

struct planned_event {
	char *name, *pmu;
	enum event_use use;
	struct perf_event_attr attr;
	struct id_set cpus;
	size_t leader; /* a position in the plan; its own where it stands alone */
	bool has_aux; /* it writes to an AUX area */
	bool cpu_wide; /* opened for whole CPUs, not for the target's tasks */
	bool auxiliary; /* its samples are not memory accesses, and are not counted as such */
	bool optional; /* the run goes on without it if the kernel refuses it */
	bool most_precise; /* its precise level is our choice, not the user's */
	bool raises_nmi; /* for each sample */
	bool may_lack_addresses; /* some drivers grant them and never fill them in */
	struct sample_choice keep;
};

/* May replace the bytes of each piece of a trace, on its way to the file. Zeroed keeps all. */
struct trace_filter {
	void *self; /* one of the plan's hooks owns it */
	void (*apply)(void *self, struct aux_piece *piece);
};

struct plan {
	const struct record_request *request;
	const struct host *host;
	const struct recorder *recorder;
	ARRAY(struct planned_event) events; /* the recorder's first, the tracking event last */
	size_t source_event_count; /* the recorder's */
	ARRAY(struct run_hook) hooks;
	struct trace_filter trace_filter;
	char *summary; /* to free; follows "recording with ": "the software sampler at 2000 Hz" */
	struct buffer_sizes buffers; /* a recorder may set its default; the request overrides it */
	uint64_t drain_interval_ns; /* the longest that records wait in a ring; 0 for the default */
	struct notes notes; /* shown only if this plan is the one that runs */
};

/*
 * Appends an event; the pointer lasts until the next one. It starts as EVENT_RECORDED on all the
 * CPUs in use, with IDENTIFIER, IP, TID, TIME and CPU in its samples, which must stay.
 * The caller sets the config, the rate, the exclude bits and further sample fields. Inheritance,
 * enabling, the clock, wake-ups and the event that tracks tasks and mappings are added later.
 */
struct planned_event *plan_add_event(struct plan *plan, const char *name, const char *pmu,
				     uint32_t type) NEVER_NULL;

bool plan_uses_cpu(const struct plan *plan, int32_t cpu);

/* Confines @event to those of @cpus that are in use. */
void plan_place_event(const struct plan *plan, struct planned_event *event,
		      const struct id_set *cpus);

static inline bool plan_is_source_event(const struct plan *plan, const struct planned_event *event)
{
	return event < plan->events.items + plan->source_event_count;
}

/* The first event with an AUX area, or NULL. */
const struct planned_event *plan_trace_event(const struct plan *plan);

/* The plan owns the hook from now on. */
void plan_add_hook(struct plan *plan, struct run_hook hook);

void plan_fini(struct plan *plan);
