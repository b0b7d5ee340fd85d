// SPDX-License-Identifier: GPL-2.0-only
/* Measurements that the recorder makes on its own thread, with events of their own. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

/* How long a timer interrupt takes that writes a sample like those of @like; 0 if unknown. */
uint64_t calibrate_sample_cost(const struct perf_event_attr *like);

/* The kernel's default clock for events, less CLOCK_MONOTONIC_RAW. */
bool calibrate_clock_offset(int64_t *offset_ns);
