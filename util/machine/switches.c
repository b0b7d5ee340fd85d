// SPDX-License-Identifier: GPL-2.0-only
#include "util/machine/switches.h"

#include <stdbool.h>

#include "util/base/sort.h"

void switches_add(struct switches *switches, struct cpu_switch change)
{
	if (change.cpu >= 0)
		ARRAY_PUSH(&switches->list, change);
}

void switches_sort(struct switches *switches)
{
	ARRAY_FOR_EACH(change, &switches->list)
		change->sort_key = change->time_ns;
	sort_by_key(switches->list.items, switches->list.count, sizeof(struct cpu_switch));
	ARRAY_FOR_EACH(change, &switches->list)
		change->sort_key = change->cpu;
	sort_by_key(switches->list.items, switches->list.count, sizeof(struct cpu_switch));
}

static bool is_after(const struct cpu_switch *change, int32_t cpu, uint64_t time_ns)
{
	return change->cpu != cpu ? change->cpu > cpu : change->time_ns > time_ns;
}

const struct cpu_switch *switches_find(const struct switches *switches, int32_t cpu,
				       uint64_t time_ns, const struct cpu_switch *hint)
{
	const struct cpu_switch *all = switches->list.items;
	size_t low = 0, high = switches->list.count;

	/*
	 * A trace moves forward in small steps, so the answer is mostly at the hint or just after.
	 */
	if (hint && !is_after(hint, cpu, time_ns)) {
		size_t step = 1;

		for (low = hint - all + 1;
		     low + step <= high && !is_after(&all[low + step - 1], cpu, time_ns); step *= 2)
			low += step;
		high = MIN(high, low + step - 1);
	}
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (is_after(&all[middle], cpu, time_ns))
			high = middle;
		else
			low = middle + 1;
	}
	return low && all[low - 1].cpu == cpu ? &all[low - 1] : NULL;
}

void switches_fini(struct switches *switches)
{
	ARRAY_FREE(&switches->list);
}
