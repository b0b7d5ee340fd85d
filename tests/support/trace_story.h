// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes a recording around Intel PT or BTS bytes, which perf reads too. It has one process,
 * SCENARIO_PID, mapped as by scenario_process(). Thread SCENARIO_PID + n starts on CPU n, and a
 * tick of the TSC is a nanosecond. Any failure aborts.
 */
#pragma once

#include "tests/support/scenario.h"

enum {
	STORY_CPUS = 2,
	STORY_MTC_SHIFT = 3,
	STORY_TICKS_PER_CRYSTAL = 50,
	STORY_TSC_RATIO = 20,
};

/* Positions among the events of a PT story. Counters 0 and 1 start bound to the last two. */
enum story_event {
	STORY_TRACE,
	STORY_TRACKING,
	STORY_LOADS,
	STORY_STORES,
};

struct trace_story {
	/* Settings, to give before the first call. All may be 0. */
	bool bts;
	bool per_thread; /* buffer n is then of thread SCENARIO_PID + n */
	bool without_pebs;
	const char *traced_binary; /* to trace branches, with this file as the code */
	const char *cpuid; /* a Gracemont's */
	const char *path; /* by default a temporary file, which fini removes */

	/* The story's own. */
	struct writer *writer;
	struct events events;
	struct buffer pending;
	uint64_t stream_offsets[STORY_CPUS];
	char *temporary_path;
};

/* One AUXTRACE record, read from the buffer at @ticks. */
void trace_story_add(struct trace_story *story, int32_t stream, const void *bytes, size_t size,
		     uint64_t ticks);

void trace_story_switch(struct trace_story *story, int32_t cpu, int32_t tid, uint64_t time_ns);
void trace_story_bind(struct trace_story *story, int32_t stream, unsigned counter,
		      enum story_event event, uint64_t time_ns);

/* Ends the story. The path lasts until fini. */
const char *trace_story_finish(struct trace_story *story);

void trace_story_fini(struct trace_story *story);
