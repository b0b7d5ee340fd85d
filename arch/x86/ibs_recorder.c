// SPDX-License-Identifier: GPL-2.0-only
/*
 * Records with AMD's Instruction-Based Sampling. It tags operations of every kind, and older
 * drivers filter nothing, so the recorder drops what was not asked for.
 */
#include <inttypes.h>

#include "util/base/scoped.h"
#include "util/record/pmu_event.h"
#include "util/record/recorder.h"

enum {
	PERIOD_UNIT = 16,
	SHORTEST_PERIOD = 144,
	LOWEST_LDLAT = 128,
	HIGHEST_LDLAT = 2048,
};

static const char pmu_name[] = "ibs_op";

static bool drives(const struct pmu *pmu)
{
	return !strcmp(pmu->name, pmu_name);
}

static bool probe(const struct host *host, struct error *why)
{
	SCOPED(pmu) pmu = { 0 };

	if (pmu_find(&pmu, host, pmu_name))
		return true;
	if (!host_cpu_mentions("vendor_id", "AuthenticAMD"))
		return error_set(why, "this is not an AMD processor");
	if (host_is_virtual())
		return pmu_event_blame_hypervisor("IBS", why);
	error_set(why, "the kernel has found no IBS unit");
	return error_remedy(why, "enable IBS in the firmware's settings");
}

static void set_legal_period(struct plan *plan, struct perf_event_attr *attr)
{
	uint64_t period = MAX(SHORTEST_PERIOD, attr->sample_period / PERIOD_UNIT * PERIOD_UNIT);

	if (attr->freq || period == attr->sample_period)
		return;
	attr->sample_period = period;
	notes_warn(&plan->notes, "The period is %" PRIu64 ", the nearest that IBS allows.", period);
}

static bool filter_privilege(struct plan *plan, const struct pmu *pmu, struct planned_event *event,
			     struct error *err)
{
	struct perf_event_attr *attr = &event->attr;

	if (!attr->exclude_user && !attr->exclude_kernel)
		return true;
	if (pmu_has(pmu, "format/swfilt"))
		return pmu_apply_terms(pmu, "swfilt=1", attr, err);
	if (!plan->host->may_sample_kernel) {
		error_set(err,
			  "this kernel's IBS driver cannot leave out the kernel's own samples, "
			  "which this user may not see");
		return error_remedy(err, "run as root, or use Linux 6.14 or later");
	}
	event->keep.scope = attr->exclude_user ? SCOPE_KERNEL : SCOPE_USER;
	attr->exclude_user = attr->exclude_kernel = attr->exclude_hv = false;
	return true;
}

static bool filter_tasks(struct plan *plan, struct planned_event *event, struct error *err)
{
	if (event->cpu_wide || plan->host->pmus_follow_tasks)
		return true;
	if (!plan->host->may_sample_cpus) {
		error_set(err, "this kernel's IBS driver samples only whole CPUs, "
			       "which this user may not do");
		return error_remedy(err, "run as root, or use Linux 6.2 or later");
	}
	event->cpu_wide = event->keep.targets_only = true;
	notes_warn(&plan->notes, "This kernel's IBS driver samples only whole CPUs: other programs "
				 "are interrupted too, though their samples are dropped.");
	return true;
}

/*
 * Zen 5's latency filter works only together with L3MissOnly, and the driver sets that for any core
 * until it knows Zen 6. The rmtsocket capability came with that.
 */
static void warn_of_unseen_hits(struct plan *plan, const struct pmu *pmu,
				const struct perf_event_attr *attr)
{
	if (pmu_field_is_set(pmu, "ldlat", attr) && !pmu_has(pmu, "caps/rmtsocket"))
		notes_warn(
			&plan->notes,
			"With a latency floor this IBS unit reports only loads that miss the L3, "
			"so sharing between the cores of one L3 will not be seen.");
}

static bool plan_event(struct plan *plan, const struct event_spec *spec, struct error *err)
{
	struct planned_event *event = pmu_event_add(plan, spec, err);

	if (!event)
		return false;
	event->raises_nmi = event->may_lack_addresses = true;
	/* Only the raw registers tell that a load stored too. */
	event->attr.sample_type |= PERF_SAMPLE_RAW;
	event->keep.types = plan->request->types;
	set_legal_period(plan, &event->attr);
	warn_of_unseen_hits(plan, spec->pmu, &event->attr);
	return filter_privilege(plan, spec->pmu, event, err) && filter_tasks(plan, event, err);
}

static bool spell_latency_filter(struct plan *plan, const struct pmu *pmu, enum access_types types,
				 struct buffer *terms, struct error *err)
{
	uint64_t floor = plan->request->ldlat.cycles;

	if (!floor)
		return true;
	if (!pmu_has(pmu, "format/ldlat") || pmu_number(pmu, "caps/ldlat", 1) != 1) {
		notes_warn(&plan->notes,
			   "--ldlat is ignored: this IBS unit has no latency filter.");
		return true;
	}
	if (floor < LOWEST_LDLAT || floor > HIGHEST_LDLAT)
		return error_usage(err, "on IBS, --ldlat is 0 for none, or from %d to %d",
				   LOWEST_LDLAT, HIGHEST_LDLAT);
	if (types == WANT_STORES)
		return error_usage(err,
				   "on IBS, --ldlat keeps only loads, so no store would be left");
	if (types & WANT_STORES)
		notes_warn(&plan->notes,
			   "On IBS, --ldlat keeps only loads: writers will not be seen.");
	buffer_printf(terms, "ldlat=%" PRIu64, floor);
	return true;
}

static bool plan_types(struct plan *plan, enum access_types types, struct error *err)
{
	SCOPED(pmu) pmu = { 0 };
	SCOPED(buffer) terms = { 0 };

	if (!pmu_find(&pmu, plan->host, pmu_name) || !pmu_event_has_cpus(plan, &pmu))
		return true;
	if (!spell_latency_filter(plan, &pmu, types, &terms, err) ||
	    !plan_event(plan, &(struct event_spec){ &pmu, buffer_text(&terms), "" }, err))
		return false;
	ARRAY_LAST(&plan->events)->keep.types = types;
	return true;
}

const struct recorder ibs_recorder = {
	.name = "ibs",
	.title = "AMD IBS",
	.tags = (const struct event_tag[]){ { "mem-ldst", WANT_BOTH }, { 0 } },
	.probe = probe,
	.plan = plan_types,
	.drives = drives,
	.plan_event = plan_event,
};
