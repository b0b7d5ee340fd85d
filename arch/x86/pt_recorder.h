// SPDX-License-Identifier: GPL-2.0-only
/* PEBS through Intel PT: samples go into the trace of a PT event that leads their group. */
#pragma once

#include "util/record/pmu_event.h"

/* Makes the PT event the plan's first, unless it is already. @member is about to be added. */
bool pt_recorder_add_leader(struct plan *plan, const struct event_spec *member, struct error *err);

/* Moves the events from position @first on into its group. */
void pt_recorder_adopt(struct plan *plan, size_t first);

void pt_recorder_describe_trace(const struct plan *plan, const struct perf_event_mmap_page *page,
				struct buffer *out);
