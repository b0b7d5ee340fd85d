// SPDX-License-Identifier: GPL-2.0-only
/* Which thread ran on each CPU when. Filled, sorted once, then read-only and thread-safe. */
#pragma once

#include "util/perfdata/read/perfdata.h"

struct cpu_switch {
	uint64_t time_ns;
	uint64_t out_ns; /* when the thread left, if no record says who came next; else 0 */
	int64_t cpu; /* as wide as a sort key */
	int32_t pid, tid; /* who runs from now on; pid may be -1 */
};

struct switches {
	ARRAY(struct cpu_switch) list;
};

/* One with an @out_ns only tells that the CPU's thread has left. */
void switches_add(struct switches *switches, struct cpu_switch change);

/* Also drops those that change nothing, so that each one left starts a time slice. */
void switches_sort(struct switches *switches);

/* Adds and sorts the file's sched:sched_switch samples. Before Linux 4.3 there was no other way. */
bool switches_load_tracepoint(struct switches *switches, const struct perfdata *file,
			      struct notes *notes, struct error *err);

/*
 * The last switch of @cpu at or before @time_ns, or NULL. @hint, if not NULL, is an earlier answer.
 */
const struct cpu_switch *switches_find(const struct switches *switches, int32_t cpu,
				       uint64_t time_ns, const struct cpu_switch *hint);

/* The switch of @cpu that follows @change, or its first if that is NULL. NULL if there is none. */
const struct cpu_switch *switches_next(const struct switches *switches, int32_t cpu,
				       const struct cpu_switch *change);

void switches_fini(struct switches *switches);
