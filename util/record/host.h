// SPDX-License-Identifier: GPL-2.0-only
/*
 * What this machine offers and permits. Probing only reads sysfs and procfs, which SYSFS_PATH and
 * PROCFS_PATH relocate; it opens no event.
 */
#pragma once

#include "util/base/id_set.h"

struct host {
	struct id_set online_cpus;
	size_t page_size;
	int paranoid; /* kernel.perf_event_paranoid */
	unsigned max_frequency; /* kernel.perf_event_max_sample_rate */
	uint64_t lockable_bytes; /* for all ring buffers together; UINT64_MAX without a limit */
	/* Guesses. Where the kernel refuses an event, one is cleared and the plan made again. */
	bool may_sample_kernel;
	bool may_sample_physical;
	bool may_sample_cpus;
	bool pmus_follow_tasks; /* some drivers only ever count for a whole CPU */
};

bool host_probe(struct host *host, struct error *err);
void host_fini(struct host *host);

/* Adds the online CPUs that the thread @tid may run on; all if unknown. 0 is this thread. */
void host_add_allowed_cpus(const struct host *host, int32_t tid, struct id_set *cpus);

/* These serve to explain a failure. @key is a field of /proc/cpuinfo. */
bool host_cpu_mentions(const char *key, const char *word);
bool host_is_virtual(void);
bool host_filters_system_calls(void);
