// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/soft/watch/burst.h"

#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <unistd.h>

enum {
	HIT_FIELD_BYTES = 80, /* all of a hit but its registers and stack */
};

struct perf_event_attr burst_hit_attr(const struct instruction_set *set)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_BREAKPOINT,
		.size = sizeof(attr),
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU,
		.disabled = 1,
		.use_clockid = 1,
	};

	snapshot_request(&attr, set);
	return attr;
}

bool burst_parse_hit(const struct instruction_set *set, const void *bytes, size_t size,
		     struct sample_record *hit)
{
	struct perf_event_attr attr = burst_hit_attr(set);
	struct cursor in = cursor_of(bytes, size, false);
	struct record record;

	return record_next(&in, &record) && record.type == PERF_RECORD_SAMPLE &&
	       sample_record_parse(hit, &attr, &record);
}

/*
 * A thread's slots share one ring, just large enough for their hits. Threads cannot share one: the
 * kernel joins only events of the same thread, or of the same CPU, and an event for each slot and
 * CPU would take milliseconds to open.
 */
static size_t ring_pages(const struct instruction_set *set, size_t page_size)
{
	struct perf_event_attr attr = burst_hit_attr(set);
	size_t hit_bytes = HIT_FIELD_BYTES + attr.sample_stack_user +
			   __builtin_popcountll(attr.sample_regs_user) * sizeof(uint64_t);
	size_t pages = 1;

	while (pages * page_size < hit_bytes * SLOTS_PER_THREAD * HITS_PER_SLOT)
		pages *= 2;
	return pages;
}

uint64_t burst_perf_locked_bytes(const struct instruction_set *set, size_t page_size)
{
	return MAX_BURST_THREADS * (1 + ring_pages(set, page_size)) * page_size;
}

struct open_slot {
	struct kernel_event *event;
	bool has_ring;
};

struct perf_burst {
	const struct instruction_set *set;
	clockid_t clock;
	ARRAY(struct open_slot) slots;
	struct burst_result result;
};

/* The first slot of a thread has the ring, and is the @owner of the others. Sets errno. */
static struct kernel_event *open_slot(struct perf_burst *burst, const struct watch *watch,
				      unsigned slot, const struct kernel_event *owner)
{
	static const uint32_t types[] = {
		[WATCH_ACCESSES] = HW_BREAKPOINT_RW,
		[WATCH_WRITES] = HW_BREAKPOINT_W,
		[WATCH_INSTRUCTION] = HW_BREAKPOINT_X,
	};
	struct perf_event_attr attr = burst_hit_attr(burst->set);

	attr.clockid = burst->clock;
	attr.bp_type = types[watch->kind];
	attr.bp_addr = watch_slot_address(watch, slot);
	attr.bp_len = watch->slot_bytes;
	struct kernel_event *event =
		kernel_event_open(&attr, &(struct event_place){ .tid = watch->tid, .cpu = -1 });

	if (!event ||
	    (owner ? kernel_event_redirect(event, owner) :
		     kernel_event_map(event, ring_pages(burst->set, sysconf(_SC_PAGESIZE)))))
		return event;
	int cause = errno;

	burst->result.lacked_memory |= !owner && cause != ESRCH;
	kernel_event_close(event);
	errno = cause;
	return NULL;
}

/* Takes as many slots as the thread has free. One that has ended is no refusal. */
static void open_slots(struct perf_burst *burst, const struct watch *watch)
{
	const struct kernel_event *owner = NULL;

	for (unsigned slot = 0; slot < watch->slots; slot++) {
		struct kernel_event *event = open_slot(burst, watch, slot, owner);

		if (!event && !owner && errno != ESRCH)
			burst->result.errnum = errno;
		if (!event)
			return;
		ARRAY_PUSH(&burst->slots, (struct open_slot){ event, !owner });
		owner = owner ? owner : event;
	}
}

/* A descriptor serves one burst only: after a second refresh, nothing bounds its traps. */
static void start(void *self, const struct watch *watches, size_t count)
{
	struct perf_burst *burst = self;

	burst->result = (struct burst_result){ 0 };
	for (size_t i = 0; i < count; i++)
		open_slots(burst, &watches[i]);
	burst->result.armed = burst->slots.count;
	ARRAY_FOR_EACH(slot, &burst->slots)
		kernel_event_refresh(slot->event, HITS_PER_SLOT);
}

static void close_slots(struct perf_burst *burst)
{
	for (; burst->slots.count; burst->slots.count--)
		kernel_event_close(ARRAY_LAST(&burst->slots)->event);
}

static bool end(void *self, kernel_record_taker *take, void *context, struct burst_result *result)
{
	struct perf_burst *burst = self;

	ARRAY_FOR_EACH(slot, &burst->slots)
		if (slot->has_ring)
			kernel_event_drain(slot->event, take, context);
	close_slots(burst);
	*result = burst->result;
	return true;
}

static void perf_burst_free(void *self)
{
	struct perf_burst *burst = self;

	close_slots(burst);
	ARRAY_FREE(&burst->slots);
	free(burst);
}

struct burst_driver burst_perf_driver(const struct instruction_set *set, clockid_t clock)
{
	struct perf_burst *burst = xcalloc(1, sizeof(*burst));

	burst->set = set;
	burst->clock = clock;
	return (struct burst_driver){ burst, start, end, perf_burst_free };
}
