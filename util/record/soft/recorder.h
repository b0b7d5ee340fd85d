// SPDX-License-Identifier: GPL-2.0-only
/* The software sampler: memory samples from a timer and watchpoints, on any machine. */
#pragma once

#include "util/record/recorder.h"
#include "util/record/soft/settings.h"

extern const struct recorder soft_recorder;

/* The rest is shared with the ptrace sampler, which differs only in what takes the timer's samples.
 */

bool soft_probe(const struct host *host, struct error *why);

uint64_t soft_requested_period_ns(const struct record_request *request, unsigned default_frequency);

/* Checks the request, and adds the events and the summary. @settings has its types and period. */
bool soft_plan_events(struct plan *plan, struct sampler_settings *settings, struct error *err);
