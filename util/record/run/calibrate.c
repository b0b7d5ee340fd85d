// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/run/calibrate.h"

#include <sys/prctl.h>

#include "util/base/scoped.h"
#include "util/record/hook.h"
#include "util/record/kernel_event.h"

enum {
	TIMER_PERIOD_NS = 100000,
	SPIN_NS = 3000000,
	SHORTEST_GAP_NS = 200,
	MIN_SAMPLES = 5,
	SAMPLE_PAGES = 8,
	CLOCK_TRIES = 3,
};

static struct kernel_event *open_on_self(const struct perf_event_attr *attr, size_t pages)
{
	struct kernel_event *event = kernel_event_open(attr, &(struct event_place){ .cpu = -1 });

	if (event && kernel_event_map(event, pages))
		return event;
	kernel_event_close(event);
	return NULL;
}

static void count_sample(void *count, const void *record, size_t size UNUSED)
{
	*(size_t *)count += load_u32(record) == PERF_RECORD_SAMPLE;
}

struct gaps {
	ARRAY(uint64_t) lengths;
};

static void gaps_fini(struct gaps *gaps)
{
	ARRAY_FREE(&gaps->lengths);
}

static int longest_first(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)b, *(const uint64_t *)a);
}

static void spin(struct gaps *gaps)
{
	ARRAY_RESERVE(&gaps->lengths, SPIN_NS / SHORTEST_GAP_NS + 1);
	for (uint64_t last = run_now_ns(), end = last + SPIN_NS, now; last < end; last = now)
		if ((now = run_now_ns()) - last >= SHORTEST_GAP_NS)
			ARRAY_PUSH(&gaps->lengths, now - last);
	ARRAY_SORT(&gaps->lengths, longest_first);
}

/* Each interrupt leaves a gap in a loop that reads the clock. The median ignores preemptions. */
uint64_t calibrate_sample_cost(const struct perf_event_attr *like)
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = TIMER_PERIOD_NS,
		.sample_type = like->sample_type & ~(uint64_t)PERF_SAMPLE_PHYS_ADDR,
		.sample_regs_user = like->sample_regs_user,
		.sample_stack_user = like->sample_stack_user,
		.exclude_kernel = true,
	};
	struct kernel_event *timer = open_on_self(&attr, SAMPLE_PAGES);
	SCOPED(gaps) gaps = { 0 };
	size_t samples = 0;

	if (!timer)
		return 0;
	spin(&gaps);
	kernel_event_drain(timer, count_sample, &samples);
	kernel_event_close(timer);
	return samples >= MIN_SAMPLES && samples / 2 < gaps.lengths.count ?
		       gaps.lengths.items[samples / 2] :
		       0;
}

static void take_time(void *time_ns, const void *record, size_t size)
{
	*(uint64_t *)time_ns = load_u64((const uint8_t *)record + size - sizeof(uint64_t));
}

/* Naming a thread, even as it was, makes the kernel write a record with the time. */
bool calibrate_clock_offset(int64_t *offset_ns)
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.sample_id_all = true,
		.comm = true,
		.exclude_kernel = true,
	};
	struct kernel_event *event = open_on_self(&attr, 1);
	uint64_t narrowest = UINT64_MAX;
	char name[16];

	for (int i = 0; event && i < CLOCK_TRIES && !prctl(PR_GET_NAME, name); i++) {
		uint64_t before = run_now_ns(), stamped = 0;

		prctl(PR_SET_NAME, name);
		uint64_t width = run_now_ns() - before;

		kernel_event_drain(event, take_time, &stamped);
		if (stamped && width < narrowest) {
			narrowest = width;
			*offset_ns = stamped - (before + width / 2);
		}
	}
	kernel_event_close(event);
	return narrowest != UINT64_MAX;
}
