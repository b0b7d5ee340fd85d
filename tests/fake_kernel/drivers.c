// SPDX-License-Identifier: GPL-2.0-only
/* The refusals of perf_event_open() and of the drivers, for the kernel version in the settings. */
#include <errno.h>

#include "tests/fake_kernel/kernel.h"

enum {
	SPE_PHYSICAL = 1 << 1,
	INTEL_LOADS = 0x1cd,
	INTEL_LOADS_AUX = 0x8203,
	INTEL_COUNTER_0_STORES = 0x2cd,
	STEPS_PER_TURN = 16,
	IBS_SOFTWARE_FILTER = 1,
};

static uint64_t setting(const char *key)
{
	return step_number(kernel.settings, key);
}

bool kernel_is_older_than(uint64_t version)
{
	return setting("version") < version;
}

static bool forbids(uint64_t highest_paranoid)
{
	return !setting("privileged") && setting("paranoid") > highest_paranoid;
}

static int check_core(const struct fake_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	if (setting("errno"))
		return setting("errno");
	if (forbids(2))
		return EACCES;
	if ((kernel_is_older_than(600) && attr->read_format & PERF_FORMAT_LOST) ||
	    (kernel_is_older_than(512) && attr->sample_type & PERF_SAMPLE_WEIGHT_STRUCT) ||
	    (kernel_is_older_than(511) && attr->sample_type & PERF_SAMPLE_DATA_PAGE_SIZE))
		return EINVAL;
	if (forbids(1) && (!attr->exclude_kernel || attr->sample_type & PERF_SAMPLE_PHYS_ADDR))
		return EACCES;
	if (forbids(1) && attr->sample_type & PERF_SAMPLE_CALLCHAIN &&
	    !attr->exclude_callchain_kernel)
		return EACCES;
	if (forbids(0) && event->tid == -1)
		return EACCES;
	if (event->leader->cpu != event->cpu || event->leader->tid != event->tid ||
	    event->leader->attr.inherit != attr->inherit)
		return EINVAL;
	return attr->aux_output && event->leader->driver != DRIVER_PT ? EINVAL : 0;
}

static int check_spe(const struct fake_event *event)
{
	if (event->attr.exclude_idle)
		return EOPNOTSUPP;
	if (event->attr.freq)
		return EINVAL;
	/* Linux 6.1 wants the capability itself here, whatever perf_event_paranoid says. */
	if (event->attr.config & SPE_PHYSICAL && !setting("privileged"))
		return EACCES;
	return step_number(event->pmu, "busy") ? EBUSY : 0;
}

static bool group_has(const struct fake_event *member, uint64_t config)
{
	ARRAY_FOR_EACH(other, &kernel.events)
		if ((*other)->leader == member->leader && (*other)->attr.config == config)
			return true;
	return false;
}

static int check_intel(const struct fake_event *event)
{
	bool loads = event->attr.config == INTEL_LOADS;

	if (event->attr.precise_ip > step_number(event->pmu, loads ? "load_precise" : "precise"))
		return EOPNOTSUPP;
	if (event->attr.aux_output && !event->attr.precise_ip)
		return EINVAL;
	if (loads && step_number(event->pmu, "needs_aux") && !group_has(event, INTEL_LOADS_AUX))
		return ENODATA;
	return 0;
}

static bool needs_counter_0(const struct fake_event *event)
{
	return event->driver == DRIVER_INTEL && step_number(event->pmu, "prefers_counter_0") &&
	       (event->attr.precise_ip == 3 || event->attr.config == INTEL_COUNTER_0_STORES);
}

bool driver_has_counter_for(const struct fake_event *event)
{
	size_t rivals = 0, own_turn = SIZE_MAX;

	ARRAY_FOR_EACH(other, &kernel.events) {
		if ((*other)->cpu != event->cpu || (*other)->tid != event->tid ||
		    !needs_counter_0(*other))
			continue;
		if ((*other)->leader == event->leader)
			own_turn = rivals;
		rivals++;
	}
	return own_turn == SIZE_MAX || kernel.next_step / STEPS_PER_TURN % rivals == own_turn;
}

static int check_ibs(const struct fake_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	bool excludes = attr->exclude_user || attr->exclude_kernel || attr->exclude_hv;

	if (kernel_is_older_than(602) && event->tid != -1)
		return EINVAL;
	if (excludes && (kernel_is_older_than(614) || !(attr->config2 & IBS_SOFTWARE_FILTER)))
		return EINVAL;
	if (!attr->freq && (attr->sample_period & 0xf || attr->sample_period < 144))
		return EINVAL;
	return attr->config1 && (attr->config1 < 128 || attr->config1 > 2048) ? EINVAL : 0;
}

static bool find_pmu(struct fake_event *event)
{
	ARRAY_FOR_EACH(step, &kernel.script) {
		if (!step_is(step, "pmu") || step_number(step, "type") != event->attr.type)
			continue;
		event->pmu = step;
		event->driver = step_number(step, "driver");
		return event->cpu == -1 || (event->cpu >= (int32_t)step_number(step, "first_cpu") &&
					    event->cpu <= (int32_t)step_number(step, "last_cpu"));
	}
	return event->attr.type == PERF_TYPE_SOFTWARE || event->attr.type == PERF_TYPE_TRACEPOINT;
}

int driver_admit(struct fake_event *event)
{
	static int (*const checks[DRIVER_POWER + 1])(const struct fake_event *) = {
		[DRIVER_SPE] = check_spe,
		[DRIVER_INTEL] = check_intel,
		[DRIVER_IBS] = check_ibs,
	};
	int errnum = check_core(event);

	if (errnum)
		return errnum;
	if (!find_pmu(event))
		return ENOENT;
	return checks[event->driver] ? checks[event->driver](event) : 0;
}
