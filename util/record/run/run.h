// SPDX-License-Identifier: GPL-2.0-only
/* One plan, carried out: the command, the file, and the loop that serves the plan's hooks. */
#pragma once

#include <sys/resource.h>

#include "util/perfdata/extensions/overhead.h"
#include "util/record/run/intake.h"
#include "util/record/run/priority.h"
#include "util/record/run/workload.h"

struct record_outcome {
	int command_status; /* as a shell gives it; 0 if there was none, or if we ended it */
	uint64_t file_bytes;
	struct overhead overhead;
};

void record_outcome_fini(struct record_outcome *outcome);

/* Set @plan and @notes, and zero the rest. */
struct run {
	struct plan *plan;
	struct notes *notes;
	struct signals signals;
	struct workload workload;
	struct rlimit descriptor_limit; /* to go back to; zero if it was not raised */
	struct priority priority;
	struct targets targets;
	ARRAY(struct event_id) kernel_ids;
	struct events events;
	struct intake intake;
	int64_t clock_offset_ns;
	uint64_t sampling_since_ns; /* 0 until it begins */
	struct stop_signal stop;
	bool over; /* the loop is to end */
};

/* Forks the command, which is held back, and opens the hooks. Writes nothing. */
bool run_open(struct run *run, struct error *err);

/* Whatever fails, the file is left readable. */
bool run_record(struct run *run, struct record_outcome *outcome, struct error *err);

void run_fini(struct run *run);
