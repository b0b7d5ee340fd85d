// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/nmi_meter.h"

#include "util/base/scoped.h"
#include "util/machine/tracefs.h"

static const char tracepoint[] = "nmi:nmi_handler";

static const struct planned_event *first_nmi_event(const struct plan *plan)
{
	ARRAY_FOR_EACH(event, &plan->events)
		if (event->raises_nmi)
			return event;
	return NULL;
}

void nmi_meter_plan(struct plan *plan)
{
	const struct planned_event *sampled = first_nmi_event(plan);
	struct error ignored;
	uint64_t id;

	if (!sampled || !plan->host->may_sample_kernel ||
	    !tracefs_event_id(tracepoint, &id, &ignored))
		return;
	bool cpu_wide = sampled->cpu_wide;
	struct planned_event *event =
		plan_add_event(plan, tracepoint, "tracepoint", PERF_TYPE_TRACEPOINT);

	event->use = EVENT_CONSUMED;
	event->auxiliary = event->optional = true;
	event->cpu_wide = cpu_wide;
	event->attr.config = id;
	event->attr.sample_period = 1;
	event->attr.sample_type |= PERF_SAMPLE_RAW;
}

static bool find_duration(const struct planned_event *event, struct tracepoint_field *field)
{
	SCOPED(events) events = { 0 };
	SCOPED(buffer) formats = { 0 };
	SCOPED(notes) unshown = { 0 };
	struct error ignored;

	events_add(&events, &event->attr, event->name, NULL, 0);
	if (!tracefs_describe(&events, &formats, &ignored))
		return false;
	struct tracepoints *known = tracepoints_new_live(&formats, &unshown);
	const struct tracepoint *handler = tracepoints_find(known, events.list.items);
	bool found = handler && tracepoint_field_find(handler, "delta_ns", field);

	tracepoints_free(known);
	return found;
}

void nmi_meter_init(struct nmi_meter *meter, const struct plan *plan)
{
	*meter = (struct nmi_meter){ 0 };
	ARRAY_FOR_EACH(event, &plan->events)
		if (!strcmp(event->name, tracepoint) && find_duration(event, &meter->duration))
			meter->event = event;
}

void nmi_meter_add(struct nmi_meter *meter, const struct sample_record *sample)
{
	uint64_t duration_ns;

	if (tracepoint_field_read(&meter->duration, sample->raw, &duration_ns))
		meter->total_ns += duration_ns;
}
