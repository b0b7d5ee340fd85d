// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/describe/host_features.h"

#include <sys/utsname.h>

#include "util/base/scoped.h"
#include "util/perfdata/read/feature_parsers.h"
#include "util/perfdata/write/write_features.h"
#include "util/record/describe/topology.h"
#include "util/record/pmu.h"
#include "util/record/sysfs.h"

static char *read_midr(int32_t cpu)
{
	return sysfs_text("devices/system/cpu/cpu%d/regs/identification/midr_el1", cpu);
}

static char *x86_cpuid(void)
{
	SCOPED_FREE char *vendor = procfs_field("cpuinfo", "vendor_id");
	SCOPED_FREE char *family = procfs_field("cpuinfo", "cpu family");
	SCOPED_FREE char *model = procfs_field("cpuinfo", "model");
	SCOPED_FREE char *stepping = procfs_field("cpuinfo", "stepping");

	if (!vendor || !family || !model || !stepping)
		return NULL;
	return xasprintf("%s,%s,%s,%s", vendor, family, model, stepping);
}

/* From a line such as "revision : 2.2 (pvr 004e 1202)". */
static char *power_cpuid(void)
{
	SCOPED_FREE char *revision = procfs_field("cpuinfo", "revision");
	char *pvr = revision ? strstr(revision, "pvr ") : NULL;

	if (!pvr)
		return NULL;
	unsigned long version = strtoul(pvr + strlen("pvr "), &pvr, 16);

	return xasprintf("%lu,%lu", version, strtoul(pvr, NULL, 16));
}

/* Readers of SPE choose the meaning of data sources by it, so it is of a CPU that is sampled. */
static char *read_cpuid(const struct plan *plan)
{
	char *cpuid = read_midr(plan->events.items->cpus.ids.items[0]);

	if (!cpuid)
		cpuid = x86_cpuid();
	return cpuid ? cpuid : power_cpuid();
}

static void describe_midrs(struct writer *writer, const struct host *host)
{
	SCOPED(buffer) entries = { 0 };
	SCOPED(buffer) body = { 0 };
	uint32_t count = 0;

	ARRAY_FOR_EACH(cpu, &host->online_cpus.ids) {
		SCOPED_FREE char *midr = read_midr(*cpu);

		if (!midr)
			continue;
		buffer_add_u32(&entries, *cpu);
		buffer_add_u64(&entries, strtoull(midr, NULL, 16));
		count++;
	}
	buffer_add_u32(&body, count);
	buffer_add(&body, entries.bytes, entries.size);
	if (count)
		writer_set_extension(writer, EXTENSION_MIDR, MIDR_VERSION, &body);
}

static void describe_total_memory(struct writer *writer)
{
	SCOPED_FREE char *kib = procfs_field("meminfo", "MemTotal");
	SCOPED(buffer) body = { 0 };

	if (!kib)
		return;
	buffer_add_u64(&body, strtoull(kib, NULL, 10));
	writer_set_feature(writer, FEATURE_TOTAL_MEMORY, &body);
}

static void describe_system(struct writer *writer, const struct plan *plan)
{
	SCOPED_FREE char *model = procfs_field("cpuinfo", "model name");
	SCOPED_FREE char *cpu_name = model ? xstrdup(model) : procfs_field("cpuinfo", "cpu");
	SCOPED_FREE char *cpuid = read_cpuid(plan);
	SCOPED(pmu_list) all = { 0 };
	struct utsname system;

	uname(&system);
	SCOPED(features) features = { .hostname = system.nodename,
				      .os_release = system.release,
				      .arch = system.machine,
				      .version = "memprof " MEMPROF_VERSION,
				      .cpu_name = cpu_name,
				      .cpuid = cpuid };

	for (char **word = plan->request->command_line; word && *word; word++)
		ARRAY_PUSH(&features.command_line, *word);
	pmu_list_find(&all, plan->host, "");
	ARRAY_FOR_EACH(pmu, &all.pmus)
		ARRAY_PUSH(&features.pmus, (struct named_pmu){ pmu->type, pmu->name });
	writer_set_features(writer, &features);
}

void host_features_describe(struct writer *writer, const struct plan *plan)
{
	describe_system(writer, plan);
	describe_total_memory(writer);
	describe_midrs(writer, plan->host);
	topology_describe(writer, plan->host);
}
