// SPDX-License-Identifier: GPL-2.0-only
/* The ptrace sampler: the software sampler, fed by a tracer where perf events are denied. */
#pragma once

#include "util/record/recorder.h"

extern const struct recorder ptrace_recorder;
