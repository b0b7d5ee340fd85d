// SPDX-License-Identifier: GPL-2.0-only
/* Tells which hardware or sampler made a file's own SAMPLE records. */
#pragma once

#include "util/perfdata/read/perfdata.h"
#include "util/sample/mem_sample.h"

/* Whether the event's samples say what memory access they stand for. */
bool event_has_memory_samples(const struct event *event);

enum sample_source sample_source_of(const struct perfdata *file);

/* The period of the software sampler's timer; 0 for a file of another source. */
uint64_t sample_source_timer_ns(const struct perfdata *file);

/* The timer's ticks that a sample stands for: more than one if it was taken in a window. */
static inline uint64_t timer_ticks(const struct mem_sample *sample, uint64_t timer_ns)
{
	uint64_t ticks = timer_ns ? (sample->period + timer_ns / 2) / timer_ns : 1;

	return MAX(ticks, 1);
}
