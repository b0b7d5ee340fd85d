// SPDX-License-Identifier: GPL-2.0-only
/*
 * A plan, opened: a descriptor for each event, thread and CPU. All descriptors of a CPU write to
 * one ring. Inherited events cannot be mapped in any other way.
 */
#pragma once

#include "util/record/run/aux_area.h"
#include "util/record/run/refusal.h"
#include "util/record/run/targets.h"

struct cpu_ring {
	int32_t cpu;
	struct kernel_event **slots; /* by event, then thread; NULL where there is none */
	struct kernel_event *owner; /* of the buffers: the first opened. NULL if none was */
	size_t owner_event;
	struct aux_area aux;
	size_t live_thread; /* those before it have ended */
};

struct event_set {
	struct plan *plan;
	const struct targets *targets;
	ARRAY(struct cpu_ring) rings;
	struct events opened; /* in the plan's order, with the kernel's ids */
	struct refusal refusal; /* why opening failed */
};

/*
 * The events start disabled. What the kernel does not grant is taken out of the plan's attributes.
 */
bool event_set_open(struct event_set *set, struct plan *plan, const struct targets *targets);

static inline struct kernel_event **event_set_slot(const struct event_set *set,
						   const struct cpu_ring *ring, size_t event,
						   size_t thread)
{
	return &ring->slots[event * set->targets->threads.count + thread];
}

/* Closes the descriptors; set->opened stays. */
void event_set_close(struct event_set *set);
void event_set_fini(struct event_set *set);
