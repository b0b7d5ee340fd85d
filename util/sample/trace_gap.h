// SPDX-License-Identifier: GPL-2.0-only
/* A place where a trace's control flow could not be followed. perf calls it a trace error. */
#pragma once

#include "util/base/buffer.h"
#include "util/perfdata/record.h"

/* perf's codes, which scripts and AUXTRACE_ERROR records rely on. */
enum trace_gap_cause {
	TRACE_GAP_BAD_PACKET = 3,
	TRACE_GAP_NO_CODE = 5,
	TRACE_GAP_MISMATCH = 6,
	TRACE_GAP_OVERFLOW = 7,
	TRACE_GAP_LOST_DATA = 8,
	TRACE_GAP_ENDLESS_LOOP = 10,
};

struct trace_gap {
	uint64_t time_ns; /* 0 if unknown */
	uint64_t ip; /* the last that is known, or 0 */
	int32_t cpu, pid, tid;
	uint32_t cause;
	const char *text;
};

const char *trace_gap_text(enum trace_gap_cause cause);

/* Appends an AUXTRACE_ERROR record. */
void trace_gap_encode(struct buffer *out, const struct trace_gap *gap);

/* The reverse. The text points into the record. */
bool trace_gap_parse(struct trace_gap *gap, const struct record *record);
