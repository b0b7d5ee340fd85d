// SPDX-License-Identifier: GPL-2.0-only
/*
 * The events of an injected file, and its records under them. The events keep their positions.
 * Each gets IDENTIFIER and an id, without which a reader could not tell the new ones from the old.
 */
#pragma once

#include "util/sample/recording.h"

struct output_events {
	const struct recording *recording;
	struct events events;
	bool strip;
};

void output_events_init(struct output_events *output, const struct recording *recording,
			bool strip);

/* Appends a sample, unless it is stripped. False if it has no room for an id. */
bool output_events_add_sample(const struct output_events *output, struct buffer *out,
			      const struct mem_sample *sample);

/* The same for any other record. */
bool output_events_add_record(const struct output_events *output, struct buffer *out,
			      const struct record *record);

void output_events_fini(struct output_events *output);
