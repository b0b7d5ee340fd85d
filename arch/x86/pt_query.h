// SPDX-License-Identifier: GPL-2.0-only
/*
 * libipt's query decoder, which turns packets into branch outcomes, events and times. It is given
 * one segment at a time: the bytes from a PSB packet up to the next. The library is loaded on first
 * use. One thread for each query.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "util/base/error.h"

/* Of the recorded machine. A 0 makes the packets that need it be ignored. */
struct pt_rates {
	uint32_t tsc_ticks, crystal_ticks; /* that pass in the same time */
	uint8_t mtc_shift; /* an MTC gives the crystal clock from this bit up; below 16 */
	uint8_t tsc_ratio; /* of the TSC to the bus clock */
};

struct pt_library;

/* @cpuid, as perf writes it, selects the workarounds for errata. It may be NULL. */
struct pt_library *pt_library_open(const struct pt_rates *rates, const char *cpuid,
				   struct error *err);
void pt_library_close(struct pt_library *library);

enum pt_next {
	PT_NEXT_BRANCH, /* an outcome or a target, for the next branch that needs one */
	PT_NEXT_EVENT,
	PT_NEXT_END, /* of the segment, or of its usable part */
};

/* Set @library and zero the rest, with @next at PT_NEXT_END. */
struct pt_query {
	const struct pt_library *library;
	struct pt_query_decoder *decoder;
	enum pt_next next;
};

enum pt_answer {
	PT_ANSWERED,
	PT_OTHER_KIND, /* the trace has a target where an outcome was asked for, or the reverse */
	PT_BAD_PACKET, /* the rest of the segment is dropped */
};

enum pt_event_kind {
	PT_EVENT_NONE,
	PT_EVENT_SYNC, /* a PSB: execution is at @from, or 0 while tracing is off */
	PT_EVENT_ENABLE, /* at @to */
	PT_EVENT_DISABLE, /* by the next branch that goes to @to or needs the trace */
	PT_EVENT_ASYNC_DISABLE, /* before the instruction at @from */
	PT_EVENT_INTERRUPT, /* before the instruction at @from; also an exception or an abort */
	PT_EVENT_OVERFLOW, /* packets were dropped; @to is 0 if tracing is now off */
	PT_EVENT_STOP,
	PT_EVENT_MODE, /* code is of @value bits from @to on, or at once if that is 0 */
	PT_EVENT_TRANSACTION, /* at @from; @value is an enum pt_transaction */
	PT_EVENT_GUEST, /* @value tells whether a virtual machine runs */
	PT_EVENT_EXSTOP,
	PT_EVENT_OTHER,
};

enum pt_transaction {
	PT_TRANSACTION_NONE,
	PT_TRANSACTION_OPEN,
	PT_TRANSACTION_ABORTED,
};

struct pt_flow_event {
	enum pt_event_kind kind;
	unsigned value;
	bool is_status; /* it repeats the state after a PSB */
	uint64_t from, to; /* 0 if unknown */
	uint64_t tsc; /* the low 56 bits, or 0 */
};

/* @bytes must last until the next start. Gives the segment's PT_EVENT_SYNC. */
enum pt_answer pt_query_start(struct pt_query *query, uint8_t *bytes, size_t size,
			      struct pt_flow_event *event);

enum pt_answer pt_query_event(struct pt_query *query, struct pt_flow_event *event);
enum pt_answer pt_query_taken(struct pt_query *query, bool *taken);
/* *@target is 0 if the trace hides it. */
enum pt_answer pt_query_target(struct pt_query *query, uint64_t *target);

/* The low 56 bits of the TSC at the last answer, or 0. */
uint64_t pt_query_tsc(const struct pt_query *query);

/* In the segment: of the first packet that matters and has not been asked for. */
size_t pt_query_offset(const struct pt_query *query);

void pt_query_fini(struct pt_query *query);
