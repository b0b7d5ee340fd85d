// SPDX-License-Identifier: GPL-2.0-only
/* What the files of the scenario builder share. */
#pragma once

#include "tests/support/scenario.h"

struct scenario_stream {
	struct buffer bytes; /* not written yet */
	uint64_t offset;
	int32_t tid;
};

/* The machine: the source's events, and the features and records that describe it. */
void scenario_add_source_events(struct scenario *s);
void scenario_describe_machine(struct scenario *s);
size_t scenario_access_event(const struct scenario *s, bool store, enum sample_role role);
const struct event *scenario_tracking_event(const struct scenario *s);

/* Where to append the next record. It starts the file if need be. */
struct buffer *scenario_output(struct scenario *s);

/* The stream of @cpu, to append to. Chunks that are full have been written. */
struct buffer *scenario_stream_output(struct scenario *s, int32_t cpu, int32_t tid);

/* Applies the defaults for pid and tid. */
struct record_trailer scenario_who(struct scenario *s, uint64_t time_ns, int32_t pid, int32_t tid,
				   int32_t cpu);

/* The path of a new, empty file, to remove and free. */
char *scenario_temporary_file(void);

/* Aborts with the text of @err unless @done. */
void scenario_insist(bool done, const struct error *err);
