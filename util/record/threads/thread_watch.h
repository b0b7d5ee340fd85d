// SPDX-License-Identifier: GPL-2.0-only
/*
 * Records where the threads' time goes, beside any source: it polls them within a budget of CPU
 * time, samples their page faults, and writes EXTENSION_THREAD_TIMES.
 */
#pragma once

#include "util/record/plan.h"

/* Adds nothing if the request declines it, or watches whole CPUs. */
void thread_watch_plan(struct plan *plan);
