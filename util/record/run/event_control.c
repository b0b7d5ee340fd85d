// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/run/event_control.h"

typedef bool event_switch(struct kernel_event *event);

/* Members follow their leader. It fails only for a thread that has ended. */
static void switch_on_ring(struct event_set *set, struct cpu_ring *ring, size_t position,
			   event_switch *turn)
{
	if (set->plan->events.items[position].leader != position)
		return;
	for (size_t thread = 0; thread < set->targets->threads.count; thread++) {
		struct kernel_event *event = *event_set_slot(set, ring, position, thread);

		if (event)
			turn(event);
	}
}

static void enable_range(struct event_set *set, size_t first, size_t end)
{
	ARRAY_FOR_EACH(ring, &set->rings)
		for (size_t i = first; i < end; i++)
			if (!set->plan->events.items[i].attr.enable_on_exec)
				switch_on_ring(set, ring, i, kernel_event_enable);
}

void event_control_start_tracking(struct event_set *set)
{
	enable_range(set, set->plan->source_event_count, set->plan->events.count);
}

void event_control_start_sampling(struct event_set *set)
{
	enable_range(set, 0, set->plan->source_event_count);
}

/* Samples stop first, so that each has its side-band. */
void event_control_stop(struct event_set *set)
{
	for (size_t i = 0; i < set->plan->events.count; i++)
		ARRAY_FOR_EACH(ring, &set->rings)
			switch_on_ring(set, ring, i, kernel_event_disable);
}

void event_control_resume_trace(struct event_set *set, struct cpu_ring *ring)
{
	switch_on_ring(set, ring, ring->owner_event, kernel_event_enable);
}

/* Any descriptor of a ring reports its wake-ups, but only until its own thread has ended. */
struct pollfd event_control_watch(const struct event_set *set, struct cpu_ring *ring)
{
	size_t tracking = set->plan->events.count - 1;

	for (; ring->live_thread < set->targets->sampled_count; ring->live_thread++) {
		struct kernel_event *event =
			*event_set_slot(set, ring, tracking, ring->live_thread);

		if (event)
			return (struct pollfd){ .fd = kernel_event_fd(event), .events = POLLIN };
	}
	return (struct pollfd){ .fd = -1 };
}

static void add_totals(struct event_set *set, struct cpu_ring *ring, size_t position,
		       struct event_totals *sum)
{
	bool times = position == ring->owner_event && position < set->plan->source_event_count;

	for (size_t thread = 0; thread < set->targets->threads.count; thread++) {
		struct kernel_event *event = *event_set_slot(set, ring, position, thread);
		struct event_totals totals;

		if (!event || !kernel_event_totals(event, &totals))
			continue;
		sum->running_ns += times ? totals.running_ns : 0;
		sum->lost += totals.lost;
	}
}

struct event_totals event_control_totals(struct event_set *set)
{
	struct event_totals sum = { 0 };

	ARRAY_FOR_EACH(ring, &set->rings)
		for (size_t i = 0; i < set->plan->events.count; i++)
			add_totals(set, ring, i, &sum);
	return sum;
}
