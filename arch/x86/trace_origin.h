// SPDX-License-Identifier: GPL-2.0-only
/* What Intel PT and BTS have in common: the start of AUXTRACE_INFO, and whom a trace belongs to. */
#pragma once

#include "util/sample/aux_decoder.h"

struct trace_origin {
	const struct machine *machine;
	const struct event *event; /* that recorded the trace; the first if there is none */
	struct trace_clock clock; /* not known under --itrace=Z */
	uint64_t kernel_start;
};

/* Steps over the first five words of @info. */
void trace_origin_init(struct trace_origin *origin, const struct aux_setup *setup,
		       struct cursor *info);

/* Appends a hardware event for the trace's samples, completing @attr. Returns its position. */
uint16_t trace_origin_add_event(const struct trace_origin *origin, struct events *events,
				struct perf_event_attr attr);

/* TIME_UNKNOWN for 0 ticks, or without a clock. */
uint64_t trace_origin_time_ns(const struct trace_origin *origin, uint64_t ticks);

/* Who ran at @time_ns in the buffer of @chunk, or -1. */
int32_t trace_origin_thread(const struct trace_origin *origin, const struct aux_chunk *chunk,
			    uint64_t time_ns);

static inline uint16_t trace_origin_cpu_mode(const struct trace_origin *origin, uint64_t ip)
{
	return ip >= origin->kernel_start ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
}
