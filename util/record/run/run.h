// SPDX-License-Identifier: GPL-2.0-only
/* One plan, carried out. Start with `SCOPED(run) run = { .plan = plan };`. */
#pragma once

#include <sys/resource.h>

#include "util/record/job.h"
#include "util/record/run/intake.h"
#include "util/record/run/workload.h"

struct run {
	struct plan *plan;
	struct signals signals;
	struct workload workload;
	struct rlimit descriptor_limit; /* to go back to; zero if it was not raised */
	struct targets targets;
	struct event_set events;
	struct writer *writer;
	struct intake intake;
	uint64_t first_derived_id; /* plus its position in the plan gives a derived event's */
	int64_t clock_offset_ns;
	uint64_t sampling_since_ns; /* 0 until it begins */
	struct stop_signal stop;
};

/*
 * Forks the command and opens the events. If the kernel refused, events.refusal is set, not @err.
 */
bool run_open(struct run *run, struct error *err);

/* Whatever fails, the file is left readable. */
bool run_record(struct run *run, struct record_outcome *outcome, struct notes *notes,
		struct error *err);

void run_fini(struct run *run);
