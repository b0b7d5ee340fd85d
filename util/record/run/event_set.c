// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/run/event_set.h"

#include <errno.h>
#include <sys/resource.h>

#include "util/record/run/negotiate.h"

enum {
	SPARE_DESCRIPTORS = 16 /* for the output, binaries and sysfs */
};

static bool refuse(struct event_set *set, const struct planned_event *event, int errnum)
{
	set->refusal->event = event;
	set->refusal->errnum = errnum;
	return false;
}

static size_t threads_of(const struct event_set *set, const struct planned_event *event)
{
	if (event->use == EVENT_DERIVED)
		return 0;
	if (event->cpu_wide)
		return 1;
	return event == ARRAY_LAST(&set->plan->events) ? set->targets->threads.count :
							 set->targets->sampled_count;
}

static bool check_descriptor_limit(struct event_set *set)
{
	struct rlimit limit;

	set->refusal->descriptors = SPARE_DESCRIPTORS;
	ARRAY_FOR_EACH(event, &set->plan->events)
		set->refusal->descriptors += threads_of(set, event) * event->cpus.ids.count;
	return getrlimit(RLIMIT_NOFILE, &limit) || set->refusal->descriptors <= limit.rlim_cur ||
	       refuse(set, set->plan->events.items, EMFILE);
}

static void add_rings(struct event_set *set)
{
	set->slot_count = set->plan->events.count * set->targets->threads.count;
	ARRAY_FOR_EACH(cpu, &set->plan->host->online_cpus.ids)
		ARRAY_PUSH(&set->rings,
			   (struct cpu_ring){
				   .cpu = *cpu,
				   .slots = xcalloc(set->slot_count, sizeof(struct kernel_event *)),
				   .usage.cpu = *cpu });
}

static bool map_buffers(struct event_set *set, struct cpu_ring *ring)
{
	const struct plan *plan = set->plan;
	struct buffer_sizes sizes = plan->buffers;

	if (!kernel_event_map(ring->owner, sizes.data_bytes / plan->host->page_size))
		return false;
	return !plan->events.items[ring->owner_event].has_aux ||
	       aux_area_map(&ring->aux, ring->owner, sizes.data_bytes, sizes.aux_bytes);
}

static bool attach_to_ring(struct event_set *set, struct cpu_ring *ring, size_t position,
			   struct kernel_event *opened)
{
	if (ring->owner)
		return kernel_event_redirect(opened, ring->owner) ||
		       refuse(set, &set->plan->events.items[position], errno);
	ring->owner = opened;
	ring->owner_event = position;
	return map_buffers(set, ring) || refuse(set, NULL, errno);
}

struct event_opening {
	struct run *run;
	size_t position; /* in the plan */
	size_t descriptors; /* so far */
};

static struct event_place place_of(const struct event_set *set, const struct cpu_ring *ring,
				   size_t position, size_t thread)
{
	const struct planned_event *event = &set->plan->events.items[position];
	bool tracks = event == ARRAY_LAST(&set->plan->events);

	return (struct event_place){
		.tid = event->cpu_wide ? -1 : set->targets->threads.items[thread],
		.cpu = ring->cpu,
		.leader = *event_set_slot(set, ring, event->leader, thread),
		.cgroup_fd = tracks ? 0 : set->targets->cgroup_fd,
	};
}

/* A thread that has ended meanwhile is passed over. */
static bool open_slot(struct event_set *set, struct cpu_ring *ring, struct event_opening *opening,
		      size_t thread)
{
	struct planned_event *event = &set->plan->events.items[opening->position];
	struct event_place place = place_of(set, ring, opening->position, thread);
	uint64_t id;

	if (event->leader != opening->position && !place.leader)
		return true;
	struct kernel_event *opened = opening->descriptors ?
					      kernel_event_open(&event->attr, &place) :
					      negotiate_event(set->plan, event, &place);

	*event_set_slot(set, ring, opening->position, thread) = opened;
	if (!opened)
		return errno == ESRCH || event->optional || refuse(set, event, errno);
	if (!kernel_event_id(opened, &id))
		return refuse(set, event, errno);
	run_add_event_id(opening->run, opening->position, id);
	opening->descriptors++;
	return attach_to_ring(set, ring, opening->position, opened);
}

static bool open_event(struct event_set *set, struct run *run, size_t position)
{
	const struct planned_event *event = &set->plan->events.items[position];
	struct event_opening opening = { run, position };
	size_t threads = threads_of(set, event);

	ARRAY_FOR_EACH(ring, &set->rings)
		for (size_t i = 0; i < threads && id_set_has(&event->cpus, ring->cpu); i++)
			if (!open_slot(set, ring, &opening, i))
				return false;
	return opening.descriptors || !threads || event->optional || refuse(set, event, ESRCH);
}

bool event_set_open(struct event_set *set, struct run *run)
{
	set->targets = run_targets(run);
	if (!check_descriptor_limit(set))
		return false;
	add_rings(set);
	for (size_t i = 0; i < set->plan->events.count; i++)
		if (!open_event(set, run, i))
			return false;
	return true;
}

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

void event_set_start_tracking(struct event_set *set)
{
	enable_range(set, set->plan->source_event_count, set->plan->events.count);
}

void event_set_start_sampling(struct event_set *set)
{
	enable_range(set, 0, set->plan->source_event_count);
}

void event_set_pause(struct event_set *set, bool paused)
{
	ARRAY_FOR_EACH(ring, &set->rings)
		for (size_t i = 0; i < set->plan->source_event_count; i++)
			switch_on_ring(set, ring, i,
				       paused ? kernel_event_disable : kernel_event_enable);
}

/* The tracking event is last, so that no sample is taken whose mappings go unrecorded. */
void event_set_stop(struct event_set *set)
{
	for (size_t i = 0; i < set->plan->events.count; i++)
		ARRAY_FOR_EACH(ring, &set->rings)
			switch_on_ring(set, ring, i, kernel_event_disable);
}

void event_set_resume_trace(struct event_set *set, struct cpu_ring *ring)
{
	switch_on_ring(set, ring, ring->owner_event, kernel_event_enable);
}

/* Any descriptor of a ring reports its wake-ups, but only until its own thread has ended. */
int event_set_ring_fd(const struct event_set *set, struct cpu_ring *ring)
{
	size_t tracking = set->plan->events.count - 1;

	for (; ring->live_thread < set->targets->sampled_count; ring->live_thread++) {
		struct kernel_event *event =
			*event_set_slot(set, ring, tracking, ring->live_thread);

		if (event)
			return kernel_event_fd(event);
	}
	return -1;
}

static void add_totals(struct event_set *set, struct cpu_ring *ring, size_t position,
		       struct event_set_totals *sum)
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

struct event_set_totals event_set_read_totals(struct event_set *set)
{
	struct event_set_totals sum = { 0 };

	ARRAY_FOR_EACH(ring, &set->rings)
		for (size_t i = 0; i < set->plan->events.count; i++)
			add_totals(set, ring, i, &sum);
	return sum;
}

void event_set_close(struct event_set *set)
{
	ARRAY_FOR_EACH(ring, &set->rings) {
		aux_area_fini(&ring->aux);
		for (size_t i = set->slot_count; i--;)
			kernel_event_close(ring->slots[i]);
		free(ring->slots);
	}
	ARRAY_FREE(&set->rings);
}
