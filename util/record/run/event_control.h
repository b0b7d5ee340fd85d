// SPDX-License-Identifier: GPL-2.0-only
/* Starts, stops, watches and reads the descriptors of an event set. */
#pragma once

#include <poll.h>

#include "util/record/run/event_set.h"

/* All events but the source's. Those that an exec enables are left to it, here and below. */
void event_control_start_tracking(struct event_set *set);
void event_control_start_sampling(struct event_set *set);
void event_control_stop(struct event_set *set);

/* The kernel disables a trace whose buffer has filled up. */
void event_control_resume_trace(struct event_set *set, struct cpu_ring *ring);

/* What to poll for a ring; the descriptor is -1 once all its sampled threads have ended. */
struct pollfd event_control_watch(const struct event_set *set, struct cpu_ring *ring);

/* The CPU time for which the source was on, and the records that all events lost. */
struct event_totals event_control_totals(struct event_set *set);
