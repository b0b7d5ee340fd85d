// SPDX-License-Identifier: GPL-2.0-only
/* What a run offers to its hooks. */
#include "util/base/clock.h"
#include "util/record/run/calibrate.h"
#include "util/record/run/run.h"

const struct plan *run_plan(const struct run *run)
{
	return run->plan;
}

void run_set_environment(struct run *run, const char *name, const char *value)
{
	ARRAY_PUSH(&run->workload.settings, xasprintf("%s=%s", name, value));
}

struct writer *run_writer(struct run *run)
{
	return run->writer;
}

uint64_t run_now_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC_RAW);
}

int64_t run_clock_offset_ns(const struct run *run)
{
	int64_t offset_ns = run->clock_offset_ns;

	if (plan_trace_event(run->plan))
		calibrate_clock_offset(&offset_ns);
	return offset_ns;
}

void run_add_sample(struct run *run, size_t event, uint16_t misc,
		    const struct sample_record *sample)
{
	struct sample_record identified = *sample;

	identified.id = run->first_derived_id + event;
	intake_add_sample(&run->intake, &run->plan->events.items[event].attr, misc, &identified);
}
