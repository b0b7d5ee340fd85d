// SPDX-License-Identifier: GPL-2.0-only
/* The events of a recording, and which of them a record belongs to. Read-only once opened. */
#pragma once

#include "util/base/array.h"
#include "util/base/hash.h"
#include "util/perfdata/record.h"

struct event {
	struct perf_event_attr attr; /* in the host's byte order; zero-filled or cut to our size */
	char *name; /* never NULL in an opened file */
	ARRAY(uint64_t) ids;
};

struct events {
	ARRAY(struct event) list;
	struct hash_table by_id;
};

/* Appends an event, copying @name (which may be NULL) and @ids. Returns its position. */
size_t events_add(struct events *events, const struct perf_event_attr *attr, const char *name,
		  const uint64_t *ids, size_t id_count);

const struct event *events_find_id(const struct events *events, uint64_t id);

/* The first event of a PMU; failing that, the first of all. */
const struct event *events_find_type(const struct events *events, uint64_t type);

/* The id for the first event that is made from @traced's AUX data, as perf chooses it. */
uint64_t event_made_up_id(const struct event *traced);

/* How many words precede the id in the event's samples, or -1 if they have none. */
int event_sample_id_position(const struct event *event);

/*
 * The event of a SAMPLE, or of another kernel record by its trailer. NULL for a sample whose id
 * is unknown; other records fall back to the first event.
 */
const struct event *events_find_record(const struct events *events, const struct record *record);

void events_fini(struct events *events);
