// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/host.h"

#include <linux/capability.h>
#include <sys/resource.h>

#include "util/base/scoped.h"
#include "util/record/sysfs.h"

static uint64_t read_capabilities(void)
{
	SCOPED_FREE char *mask = procfs_field("self/status", "CapEff");

	return mask ? strtoull(mask, NULL, 16) : 0;
}

/* Each user gets an allowance for each CPU; what exceeds it counts toward RLIMIT_MEMLOCK. */
static uint64_t lockable_bytes(const struct host *host, uint64_t capabilities)
{
	uint64_t allowance = 1024 * procfs_number(516, "sys/kernel/perf_event_mlock_kb");
	struct rlimit limit;

	if (host->paranoid < 0 || capabilities >> CAP_IPC_LOCK & 1 ||
	    getrlimit(RLIMIT_MEMLOCK, &limit) || limit.rlim_cur == RLIM_INFINITY)
		return UINT64_MAX;
	return allowance * host->online_cpus.ids.count + limit.rlim_cur;
}

static void probe_permissions(struct host *host)
{
	uint64_t capabilities = read_capabilities();
	bool privileged = capabilities >> CAP_PERFMON & 1 || capabilities >> CAP_SYS_ADMIN & 1;

	host->paranoid = procfs_number(2, "sys/kernel/perf_event_paranoid");
	host->may_sample_kernel = privileged || host->paranoid <= 1;
	host->may_sample_physical = host->may_sample_kernel;
	host->may_sample_cpus = privileged || host->paranoid <= 0;
	host->lockable_bytes = lockable_bytes(host, capabilities);
}

static bool probe_cpus(struct host *host, struct error *err)
{
	SCOPED_FREE char *path = sysfs_path("devices/system/cpu/online");
	SCOPED_FREE char *list = sysfs_text("devices/system/cpu/online");

	if (list && id_set_parse(&host->online_cpus, list, CPU_LIMIT, err) &&
	    host->online_cpus.ids.count)
		return true;
	error_set(err, "cannot read the list of CPUs from %s", path);
	return error_remedy(err, "mount sysfs, or set SYSFS_PATH to where it is");
}

bool host_probe(struct host *host, struct error *err)
{
	if (!probe_cpus(host, err))
		return false;
	host->page_size = sysconf(_SC_PAGESIZE);
	host->max_frequency = procfs_number(100000, "sys/kernel/perf_event_max_sample_rate");
	host->pmus_follow_tasks = true;
	probe_permissions(host);
	return true;
}

void host_add_allowed_cpus(const struct host *host, int32_t tid, struct id_set *cpus)
{
	SCOPED_FREE char *status = tid ? xasprintf("%d/status", tid) : xstrdup("self/status");
	SCOPED_FREE char *list = procfs_field(status, "Cpus_allowed_list");
	SCOPED(id_set) allowed = { 0 };
	struct error ignored;
	bool known = list && id_set_parse(&allowed, list, CPU_LIMIT, &ignored);

	ARRAY_FOR_EACH(cpu, &host->online_cpus.ids)
		if (!known || id_set_has(&allowed, *cpu))
			id_set_add(cpus, *cpu);
}

bool host_cpu_mentions(const char *key, const char *word)
{
	SCOPED_FREE char *value = procfs_field("cpuinfo", key);

	return value && strstr(value, word);
}

bool host_is_virtual(void)
{
	SCOPED_FREE char *hypervisor = sysfs_text("hypervisor/type");
	SCOPED_FREE char *product = sysfs_text("class/dmi/id/product_name");
	SCOPED_FREE char *vendor = sysfs_text("class/dmi/id/sys_vendor");
	SCOPED_FREE char *board = sysfs_text("firmware/devicetree/base/compatible");

	/* Arm has no CPU flag for it, so the firmware's names have to do. */
	if (product && vendor && !strcmp(vendor, "Amazon EC2"))
		return !strstr(product, "metal");
	if (product && (strstr(product, "Virtual") || strstr(product, "Google Compute Engine")))
		return true;
	return hypervisor || (vendor && !strcmp(vendor, "QEMU")) ||
	       (board && !strcmp(board, "linux,dummy-virt")) ||
	       host_cpu_mentions("flags", "hypervisor");
}

bool host_filters_system_calls(void)
{
	SCOPED_FREE char *mode = procfs_field("self/status", "Seccomp");

	return mode && !strcmp(mode, "2");
}

void host_fini(struct host *host)
{
	id_set_fini(&host->online_cpus);
}
