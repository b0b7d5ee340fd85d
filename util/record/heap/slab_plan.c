// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/heap/slab_plan.h"

#include "util/base/scoped.h"
#include "util/heap/slab.h"
#include "util/machine/tracefs.h"
#include "util/record/recorder.h"

/* A busy CPU makes about a million of these events a second. */
enum {
	SLAB_BUFFER_BYTES = 16 << 20
};

static bool describe_tracepoints(void *self UNUSED, struct run *run, struct error *err)
{
	SCOPED(events) events = { 0 };
	SCOPED(buffer) body = { 0 };

	ARRAY_FOR_EACH(event, &run_plan(run)->events)
		if (event->use == EVENT_RECORDED)
			events_add(&events, &event->attr, event->name, NULL, 0);
	if (!tracefs_describe(&events, &body, err))
		return false;
	writer_set_feature(run_writer(run), FEATURE_TRACING_DATA, &body);
	return true;
}

static void add_tracepoint(struct plan *plan, const char *name, uint64_t id)
{
	struct planned_event *event =
		plan_add_event(plan, name, "tracepoint", PERF_TYPE_TRACEPOINT);

	event->attr.config = id;
	event->attr.sample_period = 1;
	event->attr.sample_type |= PERF_SAMPLE_RAW;
	event->cpu_wide = event->auxiliary = true;
}

bool slab_plan_add(struct plan *plan, struct error *err)
{
	if (plan->recorder->without_perf_events)
		return error_set(err,
				 "--kmem needs perf events, and this recording does without them");
	if (!plan->host->may_sample_kernel || !plan->host->may_sample_cpus) {
		error_set(err, "--kmem needs the right to trace the kernel on all CPUs");
		return error_remedy(err, "run it as root");
	}
	for (const struct slab_tracepoint *wanted = slab_tracepoints; wanted->name; wanted++) {
		struct error unheeded;
		uint64_t id;

		if (tracefs_event_id(wanted->name, &id, wanted->optional ? &unheeded : err))
			add_tracepoint(plan, wanted->name, id);
		else if (!wanted->optional)
			return error_prefix(err, "--kmem");
	}
	plan->buffers.data_bytes = MAX(plan->buffers.data_bytes, SLAB_BUFFER_BYTES);
	plan_add_hook(plan, (struct run_hook){ .start = describe_tracepoints,
					       .begin_part = describe_tracepoints });
	return true;
}
