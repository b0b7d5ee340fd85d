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
