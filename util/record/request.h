// SPDX-License-Identifier: GPL-2.0-only
/* What the user asked to record. Zeroed means every default. */
#pragma once

#include "util/base/id_set.h"

enum access_types {
	WANT_LOADS = 1,
	WANT_STORES = 2,
	WANT_BOTH = WANT_LOADS | WANT_STORES,
};

enum privilege_scope {
	SCOPE_DEFAULT, /* user code, and the kernel too where that is permitted */
	SCOPE_USER,
	SCOPE_KERNEL,
};

struct latency_floor {
	bool given;
	uint64_t cycles;
};

struct buffer_sizes {
	uint64_t data_bytes, aux_bytes; /* for each CPU; powers of two, or 0 for the default */
};

struct record_request {
	const char *output; /* NULL for perf.data */
	const char *source; /* a recorder's name, or NULL for the best that works */
	enum access_types types; /* 0 if not given */
	ARRAY(char *) events; /* tags, and pmu/term=value/ strings */

	char **command; /* ends with NULL; NULL if there is none */
	struct id_set pids, tids, cpus;
	bool all_cpus;
	const char *cgroup;
	uint64_t delay_ns, duration_ns;

	uint64_t period; /* at most one of these two is set */
	unsigned frequency;
	struct latency_floor ldlat;
	enum privilege_scope scope;
	bool phys_addr, data_page_size, call_graph;
	bool phys_addr_if_permitted; /* as phys_addr, but going without is no cause for a warning */
	bool through_pt;

	struct buffer_sizes buffers;
	int zstd_level;
	char **command_line; /* memprof's own, for the file's header */
};

/* Whether it is CPUs that are watched, whatever runs on them, and not tasks. */
static inline bool request_is_cpu_wide(const struct record_request *request)
{
	return !request->pids.ids.count && !request->tids.ids.count &&
	       (request->all_cpus || request->cpus.ids.count || request->cgroup);
}
