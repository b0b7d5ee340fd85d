// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/run/negotiate.h"

#include <errno.h>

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

struct kernel_event *negotiate_event(struct plan *plan, struct planned_event *event,
				     const struct event_place *place)
{
	/* At level 0 a memory event still counts, but its samples have no addresses. */
	unsigned lowest = event->auxiliary ? 0 : 1;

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
