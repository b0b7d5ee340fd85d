// SPDX-License-Identifier: GPL-2.0-only
/* The hardware and the samplers that memory samples come from, with their words and traits.
 * Thread-safe. */
#pragma once

#include <stdbool.h>

/* Injected recordings hold these numbers, so a new source goes at the end. */
enum sample_source {
	SOURCE_NONE, /* the recording has no memory samples */
	SOURCE_SPE,
	SOURCE_PEBS,
	SOURCE_IBS,
	SOURCE_POWER,
	SOURCE_PT,
	SOURCE_SOFT,
	SOURCE_OTHER, /* data sources from an event that we do not know */
	SOURCE_COUNT,
};

/* The word of the JSON output: "spe", "pebs", ...; NULL for SOURCE_NONE. */
const char *sample_source_name(enum sample_source source);

/* For people: "Arm SPE". */
const char *sample_source_title(enum sample_source source);

/* Whether a timer takes the samples, so that they stand for time and not for events. */
bool sample_source_measures_time(enum sample_source source);

/* Whether a local HITM may come from the thread's own cache, and so proves no second CPU. */
bool sample_source_snoops_own_cache(enum sample_source source);
