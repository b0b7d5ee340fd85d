// SPDX-License-Identifier: GPL-2.0-only
/*
 * A plan, opened: a descriptor for each event, thread and CPU. All descriptors of a CPU write to
 * one ring. Inherited events cannot be mapped in any other way.
 */
#pragma once

#include "util/perfdata/extensions/overhead.h"
#include "util/record/run/aux_area.h"
#include "util/record/run/refusal.h"
#include "util/record/run/targets.h"

struct cpu_ring {
	int32_t cpu;
	struct kernel_event **slots; /* by event, then thread; NULL where there is none */
	struct kernel_event *owner; /* of the buffers: the first opened. NULL if none was */
	size_t owner_event;
	struct aux_area aux;
	struct aux_usage usage;
	unsigned resumptions_due; /* of a trace that filled its buffer */
	size_t live_thread; /* those before it have ended */
};

/* Set @plan and @refusal, and zero the rest. */
struct event_set {
	struct plan *plan;
	struct refusal *refusal; /* why opening failed */
	const struct targets *targets;
	ARRAY(struct cpu_ring) rings;
	size_t slot_count; /* of each ring */
};

/*
 * The events start disabled. What the kernel does not grant is taken out of the plan's attributes.
 */
bool event_set_open(struct event_set *set, struct run *run);

static inline struct kernel_event **event_set_slot(const struct event_set *set,
						   const struct cpu_ring *ring, size_t event,
						   size_t thread)
{
	return &ring->slots[event * set->targets->threads.count + thread];
}

/* All events but the source's. Those that an exec enables are left to it, here and below. */
void event_set_start_tracking(struct event_set *set);
void event_set_start_sampling(struct event_set *set);
void event_set_pause(struct event_set *set, bool paused);
void event_set_stop(struct event_set *set);

/* The kernel disables a trace whose buffer has filled up. */
void event_set_resume_trace(struct event_set *set, struct cpu_ring *ring);

/* What to poll for a ring; -1 once all its sampled threads have ended. */
int event_set_ring_fd(const struct event_set *set, struct cpu_ring *ring);

struct event_set_totals {
	uint64_t running_ns; /* the CPU time for which the source was on */
	uint64_t lost; /* records, of all events */
};

struct event_set_totals event_set_read_totals(struct event_set *set);

/* May be called again. */
void event_set_close(struct event_set *set);
