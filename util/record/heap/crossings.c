// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/heap/crossings.h"

#include "util/base/hash.h"

static struct inbox_event *slot_of(struct crossings *crossings, const struct heap_event *event)
{
	return &crossings->out_of_turn[hash_top_bits(event->address, CROSSING_SLOTS)];
}

void crossings_note(struct crossings *crossings, const struct inbox_event *event)
{
	*slot_of(crossings, &event->event) = *event;
	crossings->until_ns = event->event.time_ns + CROSSING_NS;
}

bool crossings_overtaken(struct crossings *crossings, const struct inbox_event *event)
{
	const struct heap_event *late = &event->event;

	if (late->time_ns > crossings->until_ns)
		return false;
	struct inbox_event *early = slot_of(crossings, late);

	if (early->event.address != late->address || early->event.image != late->image)
		return false;
	early->event.image = 0;
	return early->ring != event->ring && early->event.operation != late->operation &&
	       late->time_ns <= early->event.time_ns + CROSSING_NS;
}
