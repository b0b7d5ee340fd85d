// SPDX-License-Identifier: GPL-2.0-only
/* What the user asked to record. Zeroed means every default. */
#pragma once

#include <time.h>

#include "util/base/id_set.h"
#include "util/perfdata/read/perfdata.h"

struct instruction_set;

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

struct clock_choice {
	bool given;
	clockid_t id;
};

struct buffer_sizes {
	uint64_t data_bytes, aux_bytes; /* for each CPU; powers of two, or 0 for the default */
};

/* When a recording goes on in a new file, each of which stands alone. Zeroed is never. */
struct part_rules {
	bool on_signal; /* SIGUSR2 */
	uint64_t bytes, interval_ns;
	unsigned max_files; /* older ones are deleted; 0 keeps all */
	/*
	 * If set, the parts have no names, and each is handed over when it is whole, the last too.
	 * The taker owns @fd. No ring is drained until it returns, and false ends the run with its
	 * error.
	 */
	bool (*take)(void *context, int fd, struct error *err);
	void *context;
};

#define DELAY_UNTIL_ENABLED UINT64_MAX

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
	const char *control; /* see run/control.h; or NULL */
	struct part_rules parts;
	uint64_t max_bytes; /* of all parts together; 0 for no limit */
	double overhead; /* the slowdown that a long recording may cause; 0 if not given */

	uint64_t period; /* at most one of these two is set */
	unsigned frequency;
	struct latency_floor ldlat;
	struct clock_choice clock;
	enum privilege_scope scope;
	bool phys_addr, data_page_size, call_graph;
	bool phys_addr_if_permitted; /* as phys_addr, but going without is no cause for a warning */
	uint32_t unwound_stack_bytes; /* with call_graph: 0 for frame pointers, else --call-graph
					 dwarf */
	bool through_pt;
	bool no_watchpoints;
	bool no_thread_times;
	bool no_build_cache;
	const struct instruction_set *const *instruction_sets; /* ends with NULL */

	struct buffer_sizes buffers;
	int zstd_level;
	char **command_line; /* memprof's own, for the file's header */
};

static inline const char *request_output(const struct record_request *request)
{
	return request->output ? request->output : PERFDATA_USUAL_PATH;
}

static inline bool request_has_parts(const struct record_request *request)
{
	return request->parts.on_signal || request->parts.bytes || request->parts.interval_ns;
}

/* Of the recording's times, unless it has a trace. */
static inline clockid_t request_clock(const struct record_request *request)
{
	return request->clock.given ? request->clock.id : CLOCK_MONOTONIC_RAW;
}

/* As in perf, --tid means those threads and no others. */
static inline bool request_follows_children(const struct record_request *request)
{
	return request->pids.ids.count || !request->tids.ids.count;
}

static inline bool request_attaches(const struct record_request *request)
{
	return request->pids.ids.count || request->tids.ids.count;
}

/* Whether it is CPUs that are watched, whatever runs on them, and not tasks. */
static inline bool request_is_cpu_wide(const struct record_request *request)
{
	return !request_attaches(request) &&
	       (request->all_cpus || request->cpus.ids.count || request->cgroup);
}

/* Otherwise a command, if there is one, only sets the recording's length. */
static inline bool request_follows_command(const struct record_request *request)
{
	return request->command && !request_attaches(request) && !request_is_cpu_wide(request);
}
