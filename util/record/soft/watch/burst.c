// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/soft/watch/burst.h"

#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <time.h>

enum {
	HITS_PER_SLOT = 4,
	RING_PAGES = 4,
};

static struct perf_event_attr common_attr(const struct instruction_set *set)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_BREAKPOINT,
		.size = sizeof(attr),
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU,
		.disabled = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC_RAW,
	};

	snapshot_request(&attr, set);
	return attr;
}

/* The first slot of a thread has the ring, and is the @owner of the others. */
static struct kernel_event *open_slot(const struct burst *burst, const struct watch *watch,
				      unsigned slot, const struct kernel_event *owner)
{
	static const uint32_t types[] = {
		[WATCH_ACCESSES] = HW_BREAKPOINT_RW,
		[WATCH_WRITES] = HW_BREAKPOINT_W,
		[WATCH_INSTRUCTION] = HW_BREAKPOINT_X,
	};
	struct perf_event_attr attr = common_attr(burst->set);

	attr.bp_type = types[watch->kind];
	attr.bp_addr = watch->addr + slot * watch->slot_bytes;
	attr.bp_len = watch->slot_bytes;
	struct kernel_event *event =
		kernel_event_open(&attr, &(struct event_place){ .tid = watch->tid, .cpu = -1 });

	if (!event ||
	    (owner ? kernel_event_redirect(event, owner) : kernel_event_map(event, RING_PAGES)))
		return event;
	int cause = errno;

	kernel_event_close(event);
	errno = cause;
	return NULL;
}

bool burst_add(struct burst *burst, const struct watch *watch)
{
	const struct kernel_event *owner = NULL;

	for (unsigned slot = 0; slot < watch->slots; slot++) {
		struct kernel_event *event = open_slot(burst, watch, slot, owner);

		if (!event)
			break;
		ARRAY_PUSH(&burst->slots, (struct burst_slot){ event, !owner });
		if (!owner)
			owner = event;
	}
	return owner;
}

/* Once only for a descriptor: after a second refresh, nothing bounds the traps. */
void burst_start(struct burst *burst)
{
	ARRAY_FOR_EACH(slot, &burst->slots)
		kernel_event_refresh(slot->event, HITS_PER_SLOT);
}

static void close_slots(struct burst *burst)
{
	for (; burst->slots.count; burst->slots.count--)
		kernel_event_close(ARRAY_LAST(&burst->slots)->event);
}

void burst_end(struct burst *burst, kernel_record_taker *take, void *context)
{
	ARRAY_FOR_EACH(slot, &burst->slots)
		if (slot->has_ring)
			kernel_event_drain(slot->event, take, context);
	close_slots(burst);
}

bool burst_parse_hit(const struct instruction_set *set, const void *bytes, size_t size,
		     struct sample_record *hit)
{
	struct perf_event_attr attr = common_attr(set);
	struct cursor in = cursor_of(bytes, size, false);
	struct record record;

	return record_next(&in, &record) && record.type == PERF_RECORD_SAMPLE &&
	       sample_record_parse(hit, &attr, &record);
}

void burst_fini(struct burst *burst)
{
	close_slots(burst);
	ARRAY_FREE(&burst->slots);
}
