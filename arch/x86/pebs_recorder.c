// SPDX-License-Identifier: GPL-2.0-only
/*
 * Records with Intel's precise events: one for loads and one for stores on each kind of core. With
 * --aux-output their samples go into the trace of an Intel PT event, which leads their group.
 */
#include <inttypes.h>

#include "util/base/scoped.h"
#include "util/perfdata/write/encode_side_band.h"
#include "util/record/pmu_event.h"
#include "util/record/recorder.h"

static const char pmu_prefix[] = "cpu"; /* or cpu_core, cpu_atom and cpu_lowpower */

/* POWER's core PMU has the same name and aliases, but no latency threshold. */
static bool drives(const struct pmu *pmu)
{
	return !strncmp(pmu->name, pmu_prefix, strlen(pmu_prefix)) &&
	       pmu_has(pmu, "events/mem-loads") && pmu_has(pmu, "format/ldlat");
}

static bool can_sample(const struct pmu *pmu)
{
	return drives(pmu) && pmu_number(pmu, "caps/max_precise", 1) > 0;
}

static bool probe(const struct host *host, struct error *why)
{
	SCOPED(pmu_list) cores = { 0 };

	pmu_list_find(&cores, host, pmu_prefix);
	ARRAY_FOR_EACH(pmu, &cores.pmus)
		if (can_sample(pmu))
			return true;
	if (!host_cpu_mentions("vendor_id", "GenuineIntel"))
		return error_set(why, "this is not an Intel processor");
	if (host_is_virtual())
		return pmu_event_blame_hypervisor("PEBS", why);
	error_set(why, "the kernel offers no precise mem-loads event on this processor");
	return error_remedy(why, "if the processor is newer than the kernel, update the kernel");
}

enum {
	SWITCHES_PER_TASK = 2,
	SWITCHES_PER_CPU = 3,
	BRANCH_TRACE_BYTES = 16 << 20,
	DEFAULT_PT_PERIOD = 10007, /* a prime, so as not to fall into step with a loop */
};

static const uint64_t fields_not_in_trace =
	PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CALLCHAIN;

static bool check_pt_request(struct plan *plan, const struct event_spec *member, struct error *err)
{
	const struct record_request *request = plan->request;

	if (request->call_graph && request->scope == SCOPE_KERNEL)
		return error_usage(
			err, "callers from Intel PT are those of user code: leave out -g or -K");
	if (strcmp(member->pmu->name, "cpu") != 0)
		return error_usage(err, "hybrid processors cannot send PEBS through Intel PT");
	if (request->frequency)
		return error_usage(err, "PEBS through Intel PT has a fixed period: use -c, not -F");
	if (request->phys_addr || request->data_page_size)
		notes_warn(&plan->notes, "Physical addresses and page sizes are left out: "
					 "Intel PT does not carry them.");
	return true;
}

/*
 * Callers come from the control flow. A thread's trace gets a timestamp whenever it is switched in;
 * that of a whole CPU runs on, and needs MTC packets to place the switches.
 */
static const char *pt_terms(const struct plan *plan, const struct pmu *pmu)
{
	if (!plan->request->call_graph)
		return "pt=1,branch=0,tsc=1"; /* without pt=1, the driver ignores branch=0 */
	if (request_is_cpu_wide(plan->request) && pmu_number(pmu, "caps/mtc", 0))
		return "pt=1,branch=1,tsc=1,mtc=1,mtc_period=3";
	return "pt=1,branch=1,tsc=1";
}

/* The kernel rewrites its own code, so a trace of it could not be followed from its image. */
static void leave_out_kernel_if_following(const struct plan *plan, struct planned_event *event)
{
	if (plan->request->call_graph)
		event->attr.exclude_kernel = event->attr.exclude_hv = true;
}

/* The PT event is the plan's first. */
static bool add_pt_leader(struct plan *plan, const struct event_spec *member, struct error *err)
{
	SCOPED(pmu) pmu = { 0 };

	if (plan->events.count)
		return true;
	if (!check_pt_request(plan, member, err))
		return false;
	if (!pmu_find(&pmu, plan->host, "intel_pt"))
		return error_set(err, "this machine has no Intel PT, which --aux-output needs");
	struct event_spec spec = { &pmu, pt_terms(plan, &pmu), "" };
	struct planned_event *event = pmu_event_add(plan, &spec, err);

	if (!event)
		return false;
	event->has_aux = event->auxiliary = true;
	event->attr.freq = false;
	event->attr.sample_period = 1;
	event->attr.sample_type &= ~(fields_not_in_trace | PERF_SAMPLE_WEIGHT_STRUCT);
	leave_out_kernel_if_following(plan, event);
	if (!plan->request->call_graph)
		return true;
	plan->buffers.aux_bytes = BRANCH_TRACE_BYTES;
	notes_warn(
		&plan->notes,
		"For callers, every branch of user code is traced, and the kernel is not sampled. "
		"That takes some 100 MB a second for each busy CPU, so keep the run short.");
	return true;
}

/* Moves the events from position @first on into the group of the PT event. */
static void join_pt_group(struct plan *plan, size_t first)
{
	for (size_t i = first; i < plan->events.count; i++) {
		struct planned_event *event = &plan->events.items[i];

		event->leader = 0;
		event->raises_nmi = false;
		event->attr.aux_output = !event->auxiliary;
		event->attr.sample_type &= ~fields_not_in_trace;
		if (event->attr.freq)
			event->attr.sample_period = DEFAULT_PT_PERIOD;
		event->attr.freq = false;
		leave_out_kernel_if_following(plan, event);
	}
}

struct crystal_ratio {
	uint64_t tsc_ticks, crystal_ticks;
};

/* sysfs has it as "176:2". Zeros where it is unknown. */
static struct crystal_ratio read_crystal_ratio(const struct pmu *pmu)
{
	SCOPED_FREE char *text = pmu_text(pmu, "tsc_art_ratio");
	char *rest = text;
	uint64_t tsc_ticks = text ? strtoull(text, &rest, 10) : 0;

	return (struct crystal_ratio){ tsc_ticks, tsc_ticks && *rest == ':' ?
							  strtoull(rest + 1, NULL, 10) :
							  0 };
}

static void describe_trace(const struct plan *plan, const struct perf_event_mmap_page *page,
			   struct buffer *out)
{
	const struct planned_event *trace = plan_trace_event(plan);
	const struct pmu pmu = { .name = trace->pmu };
	const struct crystal_ratio ratio = read_crystal_ratio(&pmu);
	const uint64_t words[17] = {
		trace->attr.type,
		page->time_shift,
		page->time_mult,
		page->time_zero,
		page->cap_user_time_zero,
		pmu_field_mask(&pmu, "tsc"),
		pmu_field_mask(&pmu, "noretcomp"),
		trace->cpu_wide ? SWITCHES_PER_CPU : SWITCHES_PER_TASK,
		[9] = true, /* buffers are per CPU */
		pmu_field_mask(&pmu, "mtc"),
		pmu_field_mask(&pmu, "mtc_period"),
		ratio.tsc_ticks,
		ratio.crystal_ticks,
		pmu_field_mask(&pmu, "cyc"),
		MAX(pmu_number(&pmu, "max_nonturbo_ratio", 1), 1), /* perf divides by it */
	};

	encode_auxtrace_info(out, AUX_KIND_PT, words, COUNT_OF(words));
}

static bool is_alias(const struct pmu *pmu, uint64_t config, const char *alias)
{
	struct perf_event_attr named = { 0 };
	struct error ignored;

	return pmu_apply_terms(pmu, alias, &named, &ignored) && named.config == config;
}

static bool needs_auxiliary_event(const struct event_spec *spec)
{
	struct perf_event_attr wanted = { 0 };
	struct error ignored;

	return pmu_has(spec->pmu, "events/mem-loads-aux") &&
	       pmu_apply_terms(spec->pmu, spec->terms, &wanted, &ignored) &&
	       is_alias(spec->pmu, wanted.config, "mem-loads");
}

/*
 * Sapphire Rapids and its kin refuse mem-loads unless mem-loads-aux is in its group. Nobody needs
 * the samples of that event, so it gets a period that never runs out.
 */
static bool add_auxiliary_event(struct plan *plan, const struct event_spec *loads,
				struct error *err)
{
	struct event_spec spec = { loads->pmu, "mem-loads-aux", loads->modifiers };
	struct planned_event *event = pmu_event_add(plan, &spec, err);

	if (!event)
		return false;
	event->auxiliary = true;
	event->attr.freq = false;
	event->attr.sample_period = UINT64_C(1) << 46;
	return true;
}

/*
 * On the small cores, and on the large ones from Sapphire Rapids on, precise level 3 confines an
 * event to counter 0. Two such events take turns, and each misses half of the run. On those large
 * cores mem-stores needs counter 0 at any level. So among several events, only it gets 3 from "P".
 * A level that the user spelled out, as "ppp", stays.
 */
static void share_counter_0(struct plan *plan, const struct pmu *pmu)
{
	size_t count = 0;
	bool taken = false;

	ARRAY_FOR_EACH(event, &plan->events) {
		count += event->attr.type == pmu->type;
		taken |= event->attr.type == pmu->type && event->attr.precise_ip == 3 &&
			 !event->most_precise;
	}
	ARRAY_FOR_EACH(event, &plan->events) {
		if (count == 1 || event->attr.type != pmu->type || !event->most_precise ||
		    event->attr.precise_ip < 3)
			continue;
		if (!taken && is_alias(pmu, event->attr.config, "mem-stores"))
			taken = true;
		else
			event->attr.precise_ip = 2;
	}
}

static bool plan_event(struct plan *plan, const struct event_spec *spec, struct error *err)
{
	if (plan->request->through_pt && !add_pt_leader(plan, spec, err))
		return false;
	size_t first = plan->events.count;

	if (needs_auxiliary_event(spec) && !add_auxiliary_event(plan, spec, err))
		return false;
	struct planned_event *event = pmu_event_add(plan, spec, err);

	if (!event)
		return false;
	event->leader = first;
	event->raises_nmi = true;
	/* An event that is not precise has no addresses. */
	event->attr.precise_ip = MAX(event->attr.precise_ip, 1);
	share_counter_0(plan, spec->pmu);
	if (plan->request->through_pt)
		join_pt_group(plan, first);
	return true;
}

static bool plan_types(struct plan *plan, enum access_types types, struct error *err)
{
	struct latency_floor floor = plan->request->ldlat;
	SCOPED_FREE char *loads =
		xasprintf("mem-loads,ldlat=%" PRIu64, floor.given ? floor.cycles : DEFAULT_LDLAT);
	const struct load_store_recipe recipe = { loads, "P", plan_event };
	SCOPED(pmu_list) cores = { 0 };

	pmu_list_find(&cores, plan->host, pmu_prefix);
	ARRAY_FOR_EACH(pmu, &cores.pmus)
		if (can_sample(pmu) && !pmu_event_add_pair(plan, pmu, types, &recipe, err))
			return false;
	return true;
}

const struct recorder pebs_recorder = {
	.name = "pebs",
	.title = "Intel PEBS",
	.tags = (const struct event_tag[]){ { "ldlat-loads", WANT_LOADS },
					    { "ldlat-stores", WANT_STORES },
					    { 0 } },
	.works_through_pt = true,
	.probe = probe,
	.plan = plan_types,
	.drives = drives,
	.plan_event = plan_event,
	.describe_trace = describe_trace,
};
