// SPDX-License-Identifier: GPL-2.0-only
/* The command: forked, held back while events are opened on it, and then let go. */
#pragma once

#include <sys/resource.h>

#include "util/record/request.h"
#include "util/record/run/signals.h"

struct workload {
	ARRAY(char *) settings; /* NAME=VALUE, for its environment; owned */
	pid_t tracer; /* that is to be allowed to trace it, or 0 */
	const char *name;
	pid_t pid; /* 0 if there is no command */
	int channel; /* says that it is ready, lets it go, and brings back the errno of a failed
			exec */
	bool released, ended;
	int wait_status;
	struct rusage usage; /* once it has ended */
};

/* Fails at once for a command that does not exist, before anything is overwritten. */
bool workload_fork(struct workload *workload, const struct record_request *request,
		   const struct signals *signals, struct error *err);

/* Returns when the command runs, or has failed to. */
bool workload_release(struct workload *workload, struct error *err);

/* Does not block. */
bool workload_has_ended(struct workload *workload);

/* Passes @stop on, then sends SIGTERM, waiting a little after each. Never kills outright. */
void workload_stop(struct workload *workload, struct stop_signal stop);

void workload_fini(struct workload *workload);
