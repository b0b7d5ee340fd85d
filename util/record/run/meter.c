// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/run/meter.h"

#include "util/base/clock.h"
#include "util/record/run/calibrate.h"
#include "util/record/run/event_control.h"

void meter_init(struct meter *meter, const struct event_set *set)
{
	nmi_meter_init(&meter->nmi, set->plan);
	meter->rings = xcalloc(set->rings.count, sizeof(*meter->rings));
	for (size_t i = 0; i < set->rings.count; i++)
		meter->rings[i].usage.cpu = set->rings.items[i].cpu;
}

static void note_trace(struct ring_account *account, struct cursor in)
{
	cursor_take(&in, 2, sizeof(uint64_t));
	uint64_t flags = cursor_u64(&in);

	account->usage.collisions += !!(flags & PERF_AUX_FLAG_COLLISION);
	if (!(flags & PERF_AUX_FLAG_TRUNCATED))
		return;
	account->usage.truncations++;
	/* The kernel defers disabling the event, so that may come after a first resumption. */
	account->resumptions_due = 2;
}

void meter_note(struct meter *meter, size_t ring, struct record record)
{
	switch (record.type) {
	case PERF_RECORD_LOST:
		cursor_u64(&record.body);
		meter->ring_losses += cursor_u64(&record.body);
		break;
	case PERF_RECORD_LOST_SAMPLES:
		meter->overhead.lost += cursor_u64(&record.body);
		break;
	case PERF_RECORD_THROTTLE:
		meter->overhead.throttles++;
		break;
	case PERF_RECORD_AUX:
		meter->trace_interrupts++;
		note_trace(&meter->rings[ring], record.body);
		break;
	default:
		break;
	}
}

/* A LOST record is written only with the next record that fits, so the last losses have none. */
void meter_read_events(struct meter *meter, struct event_set *set)
{
	struct event_totals totals = event_control_totals(set);

	meter->overhead.watched_ns = totals.running_ns;
	meter->overhead.lost += MAX(meter->ring_losses, totals.lost);
	for (size_t i = 0; i < set->rings.count; i++)
		if (set->rings.items[i].aux.bytes)
			ARRAY_PUSH(&meter->overhead.aux, meter->rings[i].usage);
}

static const struct perf_event_attr *sampling_attr(const struct plan *plan)
{
	ARRAY_FOR_EACH(event, &plan->events)
		if (event->use != EVENT_DERIVED && !event->auxiliary)
			return &event->attr;
	return &plan->events.items->attr;
}

static void estimate_kernel_time(struct meter *meter, const struct plan *plan)
{
	struct overhead *overhead = &meter->overhead;
	uint64_t interrupts = overhead->samples + overhead->lost + meter->trace_interrupts;
	uint64_t each_ns = interrupts ? calibrate_sample_cost(sampling_attr(plan)) : 0;

	overhead->kernel_ns = interrupts * each_ns;
	overhead->method = each_ns ? COST_ESTIMATED : COST_UNKNOWN;
}

void meter_conclude(struct meter *meter, const struct plan *plan)
{
	meter->overhead.recorder_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	meter->overhead.kernel_ns = meter->nmi.total_ns;
	meter->overhead.method = COST_MEASURED;
	if (!meter->nmi.total_ns)
		estimate_kernel_time(meter, plan);
}

void meter_fini(struct meter *meter)
{
	overhead_fini(&meter->overhead);
	free(meter->rings);
}
