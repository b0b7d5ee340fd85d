// SPDX-License-Identifier: GPL-2.0-only
/* Records with the Statistical Profiling Extension, which writes a trace to the AUX area. */
#include <inttypes.h>

#include "arch/arm64/spe_thinner.h"
#include "util/base/scoped.h"
#include "util/perfdata/write/encode_side_band.h"
#include "util/record/pmu_event.h"
#include "util/record/recorder.h"
#include "util/record/sysfs.h"

enum {
	PERIOD_UNIT = 256, /* the driver clears the bits below */
	SHORTEST_DEFAULT_PERIOD = 16384,
	/*
	 * A busy core completes about 10^9 memory operations a second, and a record takes 64 bytes.
	 * This much period for each CPU keeps a fully loaded machine near 30 MB/s.
	 */
	DEFAULT_PERIOD_PER_CPU = 2048,
	/* A program seldom fills a large machine. If it does, the thinner takes over. */
	MAX_EXPECTED_CPUS = 16,
};

static const uint64_t longest_period = 0xffffff00;
static const char pmu_prefix[] = "arm_spe_";

static bool kernel_is_unmapped_from_user_space(void)
{
	SCOPED_FREE char *meltdown = sysfs_text("devices/system/cpu/vulnerabilities/meltdown");
	SCOPED_FREE char *boot = procfs_text("cmdline");

	return (meltdown && strstr(meltdown, "PTI")) ||
	       (boot && (strstr(boot, "kpti=on") || strstr(boot, "kpti=1")));
}

static bool explain_absence(struct error *why)
{
	SCOPED_FREE char *module = sysfs_path("module/arm_spe_pmu");

	if (!host_cpu_mentions("CPU architecture", "8"))
		return error_set(why, "this is not a 64-bit Arm processor");
	if (host_is_virtual())
		return pmu_event_blame_hypervisor("SPE", why);
	if (kernel_is_unmapped_from_user_space()) {
		error_set(why,
			  "page-table isolation is on, and the SPE driver does not load with it");
		return error_remedy(why, "boot with kpti=off");
	}
	if (access(module, F_OK)) {
		error_set(why, "the arm_spe_pmu module is not loaded");
		return error_remedy(why, "run 'modprobe arm_spe_pmu' as root; on Ubuntu it is in "
					 "linux-modules-extra");
	}
	error_set(why, "the SPE driver is loaded, but has found no unit that it may use");
	return error_remedy(why,
			    "see 'dmesg | grep -i spe'; enable SPE in the firmware's settings, "
			    "or boot with kpti=off if it says the buffer is inaccessible");
}

static bool probe(const struct host *host, struct error *why)
{
	SCOPED(pmu_list) units = { 0 };

	pmu_list_find(&units, host, pmu_prefix);
	return units.pmus.count || explain_absence(why);
}

static bool drives(const struct pmu *pmu)
{
	return !strncmp(pmu->name, pmu_prefix, strlen(pmu_prefix));
}

static size_t expected_busy_cpus(const struct plan *plan)
{
	const struct record_request *request = plan->request;
	size_t chosen = request->cpus.ids.count;
	SCOPED(id_set) allowed = { 0 };

	if (request_is_cpu_wide(request) && !request->cgroup)
		return chosen ? chosen : plan->host->online_cpus.ids.count;
	ARRAY_FOR_EACH(pid, &request->pids.ids)
		host_add_allowed_cpus(plan->host, *pid, &allowed);
	ARRAY_FOR_EACH(tid, &request->tids.ids)
		host_add_allowed_cpus(plan->host, *tid, &allowed);
	if (!request_attaches(request))
		host_add_allowed_cpus(plan->host, 0, &allowed);
	size_t most = request_follows_children(request) ? SIZE_MAX : request->tids.ids.count;

	most = MIN(most, chosen ? chosen : SIZE_MAX);
	return MIN(MIN(allowed.ids.count, most), MAX_EXPECTED_CPUS);
}

static uint64_t default_period(const struct plan *plan)
{
	return MAX(SHORTEST_DEFAULT_PERIOD, expected_busy_cpus(plan) * DEFAULT_PERIOD_PER_CPU);
}

/* At one operation a cycle. */
static uint64_t period_for_frequency(const struct planned_event *event)
{
	int64_t khz = sysfs_number(0, "devices/system/cpu/cpu%d/cpufreq/cpuinfo_max_freq",
				   event->cpus.ids.items[0]);

	return (khz > 0 ? khz : 3000000) * 1000 / MAX(event->attr.sample_freq, 1);
}

static uint64_t legal_period(const struct pmu *pmu, uint64_t period)
{
	uint64_t shortest = pmu_number(pmu, "caps/min_interval", 4096);

	return MAX(shortest, MIN(period, longest_period) / PERIOD_UNIT * PERIOD_UNIT);
}

static void set_period(struct plan *plan, const struct event_spec *spec,
		       struct planned_event *event)
{
	struct perf_event_attr *attr = &event->attr;
	bool converted = attr->freq && (plan->request->frequency || strstr(spec->terms, "freq="));
	uint64_t wanted = converted  ? period_for_frequency(event) :
			  attr->freq ? default_period(plan) :
				       attr->sample_period;
	uint64_t period = legal_period(spec->pmu, wanted);

	if (converted)
		notes_warn(&plan->notes,
			   "SPE counts operations, not time: %" PRIu64 " Hz became a period of "
			   "%" PRIu64 ".",
			   (uint64_t)attr->sample_freq, period);
	else if (!attr->freq && wanted != period)
		notes_warn(&plan->notes, "The period is %" PRIu64 ", the nearest that SPE allows.",
			   period);
	else if (attr->freq && !plan->trace_filter.apply)
		spe_thinner_plan(plan);
	attr->freq = false;
	attr->sample_period = period;
}

/* The kernel makes no samples of this event; the fields say what a decoder will find. */
static bool set_fields(struct plan *plan, const struct pmu *pmu, struct perf_event_attr *attr,
		       struct error *err)
{
	bool asked = pmu_field_is_set(pmu, "pa_enable", attr);
	bool physical = (asked || attr->sample_type & PERF_SAMPLE_PHYS_ADDR) &&
			plan->host->may_sample_physical && pmu_has(pmu, "format/pa_enable");

	if (asked && !physical)
		notes_warn(&plan->notes, "pa_enable is left out: physical addresses need root.");
	if (plan->request->data_page_size)
		notes_warn(&plan->notes, "Page sizes are left out: SPE does not record them.");
	attr->sample_type &= ~(PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_DATA_PAGE_SIZE |
			       PERF_SAMPLE_PERIOD | PERF_SAMPLE_PHYS_ADDR);
	attr->sample_type |= PERF_SAMPLE_WEIGHT | (physical ? PERF_SAMPLE_PHYS_ADDR : 0);
	if (!pmu_apply_terms(pmu, "ts_enable=1", attr, err))
		return false;
	return !(asked || physical) ||
	       pmu_apply_terms(pmu, physical ? "pa_enable=1" : "pa_enable=0", attr, err);
}

static bool plan_event(struct plan *plan, const struct event_spec *spec, struct error *err)
{
	if (plan->request->call_graph) {
		error_usage(err, "Arm SPE records no call graphs");
		return error_remedy(err, "leave out -g, or use --source soft");
	}
	ARRAY_FOR_EACH(other, &plan->events)
		if (other->attr.type == spec->pmu->type)
			return error_usage(err, "%s takes one event at a time", spec->pmu->name);
	struct planned_event *event = pmu_event_add(plan, spec, err);

	if (!event)
		return false;
	event->has_aux = true;
	set_period(plan, spec, event);
	return set_fields(plan, spec->pmu, &event->attr, err);
}

/* The floor applies to stores too, which mostly finish at once; without them, writers go unseen. */
static uint64_t latency_floor(struct plan *plan, enum access_types types)
{
	struct latency_floor asked = plan->request->ldlat;

	if (asked.cycles && types & WANT_STORES)
		notes_warn(&plan->notes, "On SPE, --ldlat also drops the stores that are faster.");
	return asked.given ? asked.cycles : types == WANT_LOADS ? DEFAULT_LDLAT : 0;
}

/* Jitter keeps the period from falling into step with a loop. */
static void spell_terms(struct buffer *terms, const struct pmu *pmu, enum access_types types,
			uint64_t floor)
{
	buffer_add_text(terms, "ts_enable=1");
	if (pmu_has(pmu, "format/jitter"))
		buffer_add_text(terms, ",jitter=1");
	if (types & WANT_LOADS)
		buffer_add_text(terms, ",load_filter=1");
	if (types & WANT_STORES)
		buffer_add_text(terms, ",store_filter=1");
	if (floor)
		buffer_printf(terms, ",min_latency=%" PRIu64, floor);
}

static bool plan_types(struct plan *plan, enum access_types types, struct error *err)
{
	SCOPED(pmu_list) units = { 0 };

	pmu_list_find(&units, plan->host, pmu_prefix);
	ARRAY_FOR_EACH(pmu, &units.pmus) {
		SCOPED(buffer) terms = { 0 };

		spell_terms(&terms, pmu, types, latency_floor(plan, types));
		struct event_spec spec = { pmu, buffer_text(&terms), "" };

		if (pmu_event_has_cpus(plan, pmu) && !plan_event(plan, &spec, err))
			return false;
	}
	return true;
}

/* Version 1, the only one that perf 6.1 reads: the PMU, and that buffers are per CPU. */
static void describe_trace(const struct plan *plan, const struct perf_event_mmap_page *page UNUSED,
			   struct buffer *out)
{
	const uint64_t words[] = { plan_trace_event(plan)->attr.type, true };

	encode_auxtrace_info(out, AUX_KIND_SPE, words, COUNT_OF(words));
}

const struct recorder spe_recorder = {
	.name = "spe",
	.title = "Arm SPE",
	.tags = (const struct event_tag[]){ { "spe-load", WANT_LOADS },
					    { "spe-store", WANT_STORES },
					    { "spe-ldst", WANT_BOTH },
					    { 0 } },
	.probe = probe,
	.plan = plan_types,
	.drives = drives,
	.plan_event = plan_event,
	.describe_trace = describe_trace,
};
