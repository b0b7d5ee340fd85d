// SPDX-License-Identifier: GPL-2.0-only
/*
 * A request carried out with the best recorder that works. Where the kernel refuses a plan, it is
 * made again with less; where nothing less will do, the next recorder gets its turn.
 */
#pragma once

#include "util/record/recorder.h"
#include "util/record/run/run.h"

struct record_job {
	const struct record_request *request;
	const struct recorder *const *recorders; /* best first; ends with NULL */
	const struct record_addon *addon; /* may be NULL */
	/* Called once the events are open, with the notes so far. May be NULL. */
	void (*announce)(const struct plan *plan, struct notes *notes);
};

/* The first plan that would be tried. It refers to @host, which this probes. Opens no event. */
bool record_job_plan(const struct record_job *job, struct host *host, struct plan *plan,
		     struct notes *notes, struct error *err);

/* Opens the events and closes them again. Nothing is sampled or written. */
bool record_job_try(const struct record_job *job, struct notes *notes, struct error *err);

bool record_job_run(const struct record_job *job, struct record_outcome *outcome,
		    struct notes *notes, struct error *err);
