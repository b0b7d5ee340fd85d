// SPDX-License-Identifier: GPL-2.0-only
/* Finds the most that this kernel grants of an event, which nothing but opening it can tell. */
#pragma once

#include "util/record/kernel_event.h"
#include "util/record/plan.h"

/*
 * Opens @event, with a lower precise level or without newer fields if need be, and leaves in it the
 * attributes that worked. NULL, with errno, if none did: ENODATA if its samples would have
 * no addresses.
 */
struct kernel_event *negotiate_event(struct plan *plan, struct planned_event *event,
				     const struct event_place *place);
