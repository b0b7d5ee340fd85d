// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/run/negotiate.h"

#include <errno.h>
#include <sched.h>

#include "util/base/clock.h"

enum {
	TRIAL_PERIOD = 1 << 17,
	/* In a loop of loads, so many samples in a row without an address are no accident. */
	TRIAL_SAMPLES = 64,
	TRIAL_NS = 50000000,
	TRIAL_LOADS = 20000, /* between two looks at the ring */
};

/* Drops the newest feature that @attr still has. These came with Linux 6.0, 5.12 and 5.11. */
static bool suit_older_kernel(struct perf_event_attr *attr)
{
	if (attr->read_format & PERF_FORMAT_LOST)
		attr->read_format &= ~PERF_FORMAT_LOST;
	else if (attr->sample_type & PERF_SAMPLE_WEIGHT_STRUCT)
		attr->sample_type ^= PERF_SAMPLE_WEIGHT_STRUCT | PERF_SAMPLE_WEIGHT;
	else if (attr->sample_type & PERF_SAMPLE_DATA_PAGE_SIZE)
		attr->sample_type &= ~PERF_SAMPLE_DATA_PAGE_SIZE;
	else
		return false;
	return true;
}

static struct kernel_event *open_at_level(struct perf_event_attr *attr,
					  const struct event_place *place)
{
	struct kernel_event *opened;

	while (!(opened = kernel_event_open(attr, place)) && errno == EINVAL &&
	       suit_older_kernel(attr))
		;
	return opened;
}

static void keep_granted(struct plan *plan, struct planned_event *event,
			 const struct perf_event_attr *granted)
{
	if ((event->attr.sample_type ^ granted->sample_type) & PERF_SAMPLE_DATA_PAGE_SIZE)
		notes_warn(&plan->notes, "Page sizes are left out: they need Linux 5.11.");
	event->attr = *granted;
}

struct trial_counts {
	size_t samples, addresses;
};

static void count_trial_sample(void *context, const void *record, size_t size)
{
	struct trial_counts *counts = context;
	struct cursor in = cursor_of(record, size, false);
	struct record sample;

	if (!record_next(&in, &sample) || sample.type != PERF_RECORD_SAMPLE)
		return;
	counts->samples++;
	counts->addresses += cursor_u64(&sample.body) != 0;
}

static struct trial_counts sample_own_loads(const struct perf_event_attr *attr,
					    const struct event_place *place)
{
	struct kernel_event *opened = kernel_event_open(attr, place);
	uint64_t end_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) + TRIAL_NS;
	bool mapped = opened && kernel_event_map(opened, 1);
	struct trial_counts counts = { 0 };
	volatile int loaded = 0;

	while (mapped && !counts.addresses && counts.samples < TRIAL_SAMPLES &&
	       clock_ns(CLOCK_THREAD_CPUTIME_ID) < end_ns) {
		for (int i = 0; i < TRIAL_LOADS; i++)
			(void)loaded;
		kernel_event_drain(opened, count_trial_sample, &counts);
	}
	kernel_event_close(opened);
	return counts;
}

/* Returns the CPU, or -1 if this thread may use none of @cpus. */
static int32_t pin_to_one_of(const struct id_set *cpus)
{
	ARRAY_FOR_EACH(cpu, &cpus->ids) {
		cpu_set_t only;

		CPU_ZERO(&only);
		CPU_SET(*cpu, &only);
		if (!sched_setaffinity(0, sizeof(only), &only))
			return *cpu;
	}
	return -1;
}

/*
 * Samples this thread for a few milliseconds, without the event's filters. A version number would
 * not do, as distributions backport drivers. A trial that gets too few samples proves nothing.
 */
static bool lacks_addresses(const struct plan *plan, const struct planned_event *event)
{
	const struct perf_event_attr attr = {
		.type = event->attr.type,
		.config2 = event->attr.config2,
		.sample_period = TRIAL_PERIOD,
		.sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC,
		.exclude_kernel = event->attr.exclude_kernel,
		.exclude_hv = event->attr.exclude_hv,
	};
	struct event_place place = { .tid = 0, .cpu = -1 };
	cpu_set_t allowed;
	bool pins = event->cpu_wide && !sched_getaffinity(0, sizeof(allowed), &allowed);

	if (pins)
		place = (struct event_place){ -1, pin_to_one_of(&plan->host->online_cpus) };
	struct trial_counts counts = sample_own_loads(&attr, &place);

	if (pins)
		sched_setaffinity(0, sizeof(allowed), &allowed);
	return counts.samples >= TRIAL_SAMPLES && !counts.addresses;
}

struct kernel_event *negotiate_event(struct plan *plan, struct planned_event *event,
				     const struct event_place *place)
{
	/* At level 0 a memory event still counts, but its samples have no addresses. */
	unsigned lowest = event->auxiliary ? 0 : 1;

	if (event->may_lack_addresses && lacks_addresses(plan, event)) {
		errno = ENODATA;
		return NULL;
	}
	for (unsigned level = event->attr.precise_ip;; level--) {
		struct perf_event_attr attr = event->attr;

		attr.precise_ip = level;
		struct kernel_event *opened = open_at_level(&attr, place);

		if (opened)
			keep_granted(plan, event, &attr);
		if (opened || level <= lowest || (errno != EINVAL && errno != EOPNOTSUPP))
			return opened;
	}
}
