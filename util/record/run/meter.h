// SPDX-License-Identifier: GPL-2.0-only
/* Keeps account of a run, for its overhead section. */
#pragma once

#include "util/perfdata/extensions/overhead.h"
#include "util/record/nmi_meter.h"
#include "util/record/run/event_set.h"

struct ring_account {
	struct aux_usage usage;
	unsigned resumptions_due;
};

struct meter {
	struct overhead overhead;
	struct nmi_meter nmi;
	struct ring_account *rings; /* parallel to the event set's */
	uint64_t ring_losses, trace_interrupts;
};

void meter_init(struct meter *meter, const struct event_set *set);

/* Takes a record other than a sample, from the ring at position @ring. */
void meter_note(struct meter *meter, size_t ring, struct record record);

/* When the events have stopped and been drained, but are still open. */
void meter_read_events(struct meter *meter, struct event_set *set);

/* Last of all, with the events closed. It may take a few milliseconds to calibrate. */
void meter_conclude(struct meter *meter, const struct plan *plan);

void meter_fini(struct meter *meter);
