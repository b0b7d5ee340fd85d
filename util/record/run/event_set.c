// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/run/event_set.h"

#include <errno.h>
#include <sys/resource.h>

#include "util/base/scoped.h"
#include "util/record/run/negotiate.h"

enum {
	SPARE_DESCRIPTORS = 16 /* for the output, binaries and sysfs */
};

static bool refuse(struct event_set *set, const struct planned_event *event, int errnum)
{
	set->refusal.event = event;
	set->refusal.errnum = errnum;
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

	set->refusal.descriptors = SPARE_DESCRIPTORS;
	ARRAY_FOR_EACH(event, &set->plan->events)
		set->refusal.descriptors += threads_of(set, event) * event->cpus.ids.count;
	return getrlimit(RLIMIT_NOFILE, &limit) || set->refusal.descriptors <= limit.rlim_cur ||
	       refuse(set, set->plan->events.items, EMFILE);
}

static void add_rings(struct event_set *set)
{
	size_t slots = set->plan->events.count * set->targets->threads.count;

	ARRAY_FOR_EACH(cpu, &set->plan->host->online_cpus.ids)
		ARRAY_PUSH(
			&set->rings,
			(struct cpu_ring){ *cpu, xcalloc(slots, sizeof(struct kernel_event *)) });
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

struct opening {
	size_t position;
	ARRAY(uint64_t) ids;
};

static void opening_fini(struct opening *opening)
{
	ARRAY_FREE(&opening->ids);
}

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
static bool open_slot(struct event_set *set, struct cpu_ring *ring, struct opening *opening,
		      size_t thread)
{
	struct planned_event *event = &set->plan->events.items[opening->position];
	struct event_place place = place_of(set, ring, opening->position, thread);
	uint64_t id;

	if (event->leader != opening->position && !place.leader)
		return true;
	struct kernel_event *opened = opening->ids.count ?
					      kernel_event_open(&event->attr, &place) :
					      negotiate_event(set->plan, event, &place);

	*event_set_slot(set, ring, opening->position, thread) = opened;
	if (!opened)
		return errno == ESRCH || event->optional || refuse(set, event, errno);
	if (!kernel_event_id(opened, &id))
		return refuse(set, event, errno);
	ARRAY_PUSH(&opening->ids, id);
	return attach_to_ring(set, ring, opening->position, opened);
}

static bool open_event(struct event_set *set, size_t position)
{
	const struct planned_event *event = &set->plan->events.items[position];
	SCOPED(opening) opening = { position };
	size_t threads = threads_of(set, event);

	ARRAY_FOR_EACH(ring, &set->rings)
		for (size_t i = 0; i < threads && id_set_has(&event->cpus, ring->cpu); i++)
			if (!open_slot(set, ring, &opening, i))
				return false;
	events_add(&set->opened, &event->attr, event->name, opening.ids.items, opening.ids.count);
	return opening.ids.count || !threads || event->optional || refuse(set, event, ESRCH);
}

bool event_set_open(struct event_set *set, struct plan *plan, const struct targets *targets)
{
	set->plan = plan;
	set->targets = targets;
	if (!check_descriptor_limit(set))
		return false;
	add_rings(set);
	for (size_t i = 0; i < plan->events.count; i++)
		if (!open_event(set, i))
			return false;
	return true;
}

void event_set_close(struct event_set *set)
{
	ARRAY_FOR_EACH(ring, &set->rings) {
		aux_area_fini(&ring->aux);
		for (size_t i = set->plan->events.count * set->targets->threads.count; i--;)
			kernel_event_close(ring->slots[i]);
		free(ring->slots);
	}
	ARRAY_FREE(&set->rings);
}

void event_set_fini(struct event_set *set)
{
	event_set_close(set);
	events_fini(&set->opened);
}
