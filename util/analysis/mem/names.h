// SPDX-License-Identifier: GPL-2.0-only
/* What the memory report needs to put words to samples. On a worker, hold @lock to use it. */
#pragma once

#include <pthread.h>

#include "util/analysis/naming/naming.h"
#include "util/base/intern.h"
#include "util/heap/ownership.h"
#include "util/machine/cgroup_paths.h"

struct mem_names {
	/* The caller sets these, which must outlive the names, and zeroes the rest. */
	struct recording *recording;
	struct symbols *symbols;
	bool perf_style; /* texts as in perf's tables: "[.] main", and CPU "007" */
	bool full_paths; /* of source files */
	bool nanoseconds;

	pthread_mutex_t lock;
	struct intern texts;
	struct buffer scratch;
	struct cgroup_paths cgroups;
	struct naming *naming;
	struct ownership *allocations; /* NULL if the recording tracked none */
};

/* These read the recording, so that nothing has to while a scan runs. */
void mem_names_load_objects(struct mem_names *names);
bool mem_names_load_cgroups(struct mem_names *names, struct error *err);

/* The heap block or slab object that a sample accessed, once the objects are loaded. */
bool mem_names_find_allocation(struct mem_names *names, const struct mem_sample *sample,
			       struct allocation *found);

/* A text that lives as long as @names. Equal texts are the same pointer. */
const char *mem_names_printf(struct mem_names *names, const char *format, ...) PRINTF_LIKE(2, 3);

void mem_names_fini(struct mem_names *names);
