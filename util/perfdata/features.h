// SPDX-License-Identifier: GPL-2.0-only
/* The feature sections of a recording, parsed. What the file lacks is NULL, 0 or empty. */
#pragma once

#include "util/base/arena.h"
#include "util/base/id_set.h"
#include "util/perfdata/read/input.h"

enum feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_ID = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_OS_RELEASE = 4,
	FEATURE_VERSION = 5,
	FEATURE_ARCH = 6,
	FEATURE_CPU_COUNT = 7,
	FEATURE_CPU_NAME = 8,
	FEATURE_CPUID = 9,
	FEATURE_TOTAL_MEMORY = 10,
	FEATURE_COMMAND_LINE = 11,
	FEATURE_EVENT_DESC = 12,
	FEATURE_CPU_TOPOLOGY = 13,
	FEATURE_NUMA_TOPOLOGY = 14,
	FEATURE_PMU_MAPPINGS = 16,
	FEATURE_GROUP_DESC = 17,
	FEATURE_AUX_INDEX = 18,
	FEATURE_CACHES = 20,
	FEATURE_MEMORY_TOPOLOGY = 22,
	FEATURE_DIRECTORY = 24,
	FEATURE_COMPRESSED = 27,
	FEATURE_LINE_SIZE = 34,
	FEATURE_MEMPROF = 240, /* ours: see extension.h */
	FEATURE_LIMIT = 256,
};

enum {
	BUILD_ID_MAX = 20
};

struct build_id {
	uint8_t size; /* 0 if unknown */
	uint8_t bytes[BUILD_ID_MAX];
};

struct named_build_id {
	const char *path;
	struct build_id id;
	bool kernel;
};

struct numa_node {
	int32_t node;
	struct id_set cpus;
	uint64_t memory_kib;
};

struct cpu_cache {
	uint32_t level, line_size, ways;
	const char *type, *size; /* as in sysfs: "Data", "32K" */
};

struct memory_range {
	uint64_t start, end; /* physical */
	int32_t node;
};

struct named_pmu {
	uint32_t type;
	const char *name;
};

/* One section of FEATURE_MEMPROF. */
struct extension {
	uint32_t tag, version;
	struct span body; /* in perfdata.meta */
};

struct features {
	const char *hostname, *os_release, *version, *arch, *cpu_name, *cpuid;
	uint32_t cpus_available, cpus_online, sockets, cores;
	uint64_t memory_kib;
	uint32_t line_size; /* from FEATURE_LINE_SIZE, else the first-level data cache */
	ARRAY(const char *) command_line;
	ARRAY(struct named_build_id) build_ids;
	ARRAY(struct numa_node) nodes;
	ARRAY(int32_t) socket_of_cpu;
	ARRAY(struct cpu_cache) caches;
	ARRAY(struct memory_range) memory; /* ascending */
	ARRAY(struct named_pmu) pmus;
	struct span sections[FEATURE_LIMIT]; /* in perfdata.meta; size 0 if absent */
	ARRAY(struct extension) extensions; /* in file order */
	struct arena arena;
};
