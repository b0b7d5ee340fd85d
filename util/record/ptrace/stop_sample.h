// SPDX-License-Identifier: GPL-2.0-only
/* The sample that the kernel would have written for a thread, made from a ptrace stop. */
#pragma once

#include "util/record/ptrace/cpu.h"

/* Appends @sample as @attr selects, with the IP, registers, stack and call chain filled in. */
void stop_sample_encode(struct buffer *out, const struct perf_event_attr *attr,
			struct sample_record sample, const struct cpu_state *state);
