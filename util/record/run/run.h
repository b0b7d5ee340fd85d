// SPDX-License-Identifier: GPL-2.0-only
/* One plan, carried out: the command, the file, and the loop that serves the plan's hooks. */
#pragma once

#include <sys/resource.h>

#include "util/perfdata/extensions/overhead.h"
#include "util/record/run/intake.h"
#include "util/record/run/parts.h"
#include "util/record/run/priority.h"
#include "util/record/run/workload.h"

struct record_outcome {
	int command_status; /* as a shell gives it; 0 if there was none, or if we ended it */
	uint64_t file_bytes; /* of all parts */
	size_t kept_parts; /* 0 unless the output was switched */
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
	struct parts parts;
	uint64_t part_since_ns;
	struct overhead before_part; /* the account when this part began */
	bool begun, enabled, paused; /* sampling: for the first time, by the user, to save cost */
	uint64_t accounted_ns; /* up to when its times have been added to the account */
	uint64_t paused_ns; /* of the account's elapsed time */
	uint64_t end_ns; /* of --duration, once sampling has begun; else 0 */
	struct stop_signal stop;
	bool over; /* the loop is to end */
};

/* Forks the command, which is held back, and opens the hooks. Writes nothing. */
bool run_open(struct run *run, struct error *err);

/* Whatever fails, the file is left readable. */
bool run_record(struct run *run, struct record_outcome *outcome, struct error *err);

void run_fini(struct run *run);
