// SPDX-License-Identifier: GPL-2.0-only
/*
 * A processor may read its counter a little ahead of its turn. So an event can overtake the one
 * that it depends on, from another CPU. An address is allocated and freed by turns, which gives
 * the overtaker away; the event that it overtook is then spent. Zeroed is empty.
 */
#pragma once

#include "util/record/heap/inbox.h"

enum {
	CROSSING_SLOTS = 64,
	CROSSING_NS = 2000, /* several cache misses */
};

struct crossings {
	uint64_t until_ns; /* no later event was overtaken */
	struct inbox_event out_of_turn[CROSSING_SLOTS];
};

/* @event frees a block that is not live, or allocates one that is. */
void crossings_note(struct crossings *crossings, const struct inbox_event *event);

/* Whether a noted event overtook @event, which is then to be passed over. */
bool crossings_overtaken(struct crossings *crossings, const struct inbox_event *event);
