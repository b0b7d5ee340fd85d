// SPDX-License-Identifier: GPL-2.0-only
#include "arch/x86/pt_recorder.h"

#include "util/base/scoped.h"
#include "util/perfdata/write/encode_side_band.h"

enum {
	SWITCHES_PER_TASK = 2,
	SWITCHES_PER_CPU = 3,
	DEFAULT_PERIOD = 10007, /* a prime, so as not to fall into step with a loop */
};

static const uint64_t fields_not_in_trace = PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_DATA_PAGE_SIZE;

static bool check_request(struct plan *plan, const struct event_spec *member, struct error *err)
{
	const struct record_request *request = plan->request;

	if (request->call_graph)
		return pmu_event_refuse_call_graph("PEBS through Intel PT", err);
	if (strcmp(member->pmu->name, "cpu") != 0)
		return error_usage(err, "hybrid processors cannot send PEBS through Intel PT");
	if (request->frequency)
		return error_usage(err, "PEBS through Intel PT has a fixed period: use -c, not -F");
	if (request->phys_addr || request->data_page_size)
		notes_warn(&plan->notes, "Physical addresses and page sizes are left out: "
					 "Intel PT does not carry them.");
	return true;
}

/* Without pt=1, the driver ignores branch=0 and traces every branch. */
bool pt_recorder_add_leader(struct plan *plan, const struct event_spec *member, struct error *err)
{
	SCOPED(pmu) pmu = { 0 };

	if (plan->events.count)
		return true;
	if (!check_request(plan, member, err))
		return false;
	if (!pmu_find(&pmu, plan->host, "intel_pt"))
		return error_set(err, "this machine has no Intel PT, which --aux-output needs");
	struct event_spec spec = { &pmu, "pt=1,branch=0,tsc=1", "" };
	struct planned_event *event = pmu_event_add(plan, &spec, err);

	if (!event)
		return false;
	event->has_aux = event->auxiliary = true;
	event->attr.freq = false;
	event->attr.sample_period = 1;
	event->attr.sample_type &= ~(fields_not_in_trace | PERF_SAMPLE_WEIGHT_STRUCT);
	return true;
}

void pt_recorder_adopt(struct plan *plan, size_t first)
{
	for (size_t i = first; i < plan->events.count; i++) {
		struct planned_event *event = &plan->events.items[i];

		event->leader = 0;
		event->raises_nmi = false;
		event->attr.aux_output = !event->auxiliary;
		event->attr.sample_type &= ~fields_not_in_trace;
		if (event->attr.freq)
			event->attr.sample_period = DEFAULT_PERIOD;
		event->attr.freq = false;
	}
}

/* The ratio of the crystal clock stays 0: only TSC packets are asked for. */
void pt_recorder_describe_trace(const struct plan *plan, const struct perf_event_mmap_page *page,
				struct buffer *out)
{
	const struct planned_event *trace = plan_trace_event(plan);
	const struct pmu pmu = { .name = trace->pmu };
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
		[14] = pmu_field_mask(&pmu, "cyc"),
		MAX(pmu_number(&pmu, "max_nonturbo_ratio", 1), 1), /* perf divides by it */
	};

	encode_auxtrace_info(out, AUX_KIND_PT, words, COUNT_OF(words));
}
