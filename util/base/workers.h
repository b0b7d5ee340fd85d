// SPDX-License-Identifier: GPL-2.0-only
/* Runs numbered jobs on several threads. */
#pragma once

#include <stddef.h>

#include "util/base/error.h"
#include "util/base/notes.h"
#include "util/base/progress.h"

enum {
	WORKERS_MAX = 256
};

struct workers {
	unsigned count; /* at least 1; the calling thread is worker 0 */
	const struct progress *progress; /* may be NULL */
	struct notes *notes; /* what jobs add to it, under their own lock, is sorted; may be NULL */
};

/* No two calls with the same @worker run at once, so it can index private state. */
typedef bool worker_job(void *context, unsigned worker, size_t job, struct error *err);

/* The CPUs that this process may run on, at most WORKERS_MAX. */
unsigned workers_available(void);

/*
 * Starts jobs 0 to @jobs - 1 in order and waits. A failure stops those not yet started. The error
 * is that of the lowest job that failed, as with one worker.
 */
bool workers_run(const struct workers *workers, const char *stage, size_t jobs, worker_job *run,
		 void *context, struct error *err);
