// SPDX-License-Identifier: GPL-2.0-only
#include "util/perfdata/record_names.h"

#include "util/perfdata/features.h"

/* clang-format off */
static const char *const record_names[] = {
	[1] = "MMAP", "LOST", "COMM", "EXIT", "THROTTLE", "UNTHROTTLE", "FORK", "READ", "SAMPLE",
	[10] = "MMAP2", "AUX", "ITRACE_START", "LOST_SAMPLES", "SWITCH", "SWITCH_CPU_WIDE",
	[16] = "NAMESPACES", "KSYMBOL", "BPF_EVENT", "CGROUP", "TEXT_POKE", "AUX_OUTPUT_HW_ID",
	[22] = "CALLCHAIN_DEFERRED",
	[64] = "ATTR", "EVENT_TYPE", "TRACING_DATA", "BUILD_ID", "FINISHED_ROUND", "ID_INDEX",
	[70] = "AUXTRACE_INFO", "AUXTRACE", "AUXTRACE_ERROR", "THREAD_MAP", "CPU_MAP",
	[75] = "STAT_CONFIG", "STAT", "STAT_ROUND", "EVENT_UPDATE", "TIME_CONV", "FEATURE",
	[81] = "COMPRESSED", "FINISHED_INIT", "COMPRESSED2", "BPF_METADATA", "SCHEDSTAT_CPU",
	[86] = "SCHEDSTAT_DOMAIN",
};

static const char *const feature_names[] = {
	[1] = "TRACING_DATA", "BUILD_ID", "HOSTNAME", "OSRELEASE", "VERSION", "ARCH", "NRCPUS",
	[8] = "CPUDESC", "CPUID", "TOTAL_MEM", "CMDLINE", "EVENT_DESC", "CPU_TOPOLOGY",
	[14] = "NUMA_TOPOLOGY", "BRANCH_STACK", "PMU_MAPPINGS", "GROUP_DESC", "AUXTRACE", "STAT",
	[20] = "CACHE", "SAMPLE_TIME", "MEM_TOPOLOGY", "CLOCKID", "DIR_FORMAT", "BPF_PROG_INFO",
	[26] = "BPF_BTF", "COMPRESSED", "CPU_PMU_CAPS", "CLOCK_DATA", "HYBRID_TOPOLOGY", "PMU_CAPS",
	[32] = "CPU_DOMAIN_INFO", "E_MACHINE", "CLN_SIZE",
};
/* clang-format on */

const char *record_type_name(uint32_t type)
{
	return type < COUNT_OF(record_names) ? record_names[type] : NULL;
}

const char *feature_name(uint32_t feature)
{
	if (feature == FEATURE_MEMPROF)
		return "MEMPROF";
	return feature < COUNT_OF(feature_names) ? feature_names[feature] : NULL;
}
