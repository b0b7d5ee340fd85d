// SPDX-License-Identifier: GPL-2.0-only
/* Follows the control flow of one Intel PT stream through the code, a step at a time. One thread.
 */
#pragma once

#include "arch/x86/pt_code.h"
#include "arch/x86/pt_query.h"
#include "arch/x86/trace_origin.h"

enum pt_branch_flag {
	PT_BRANCH_TAKEN = 1 << 0,
	PT_BRANCH_CALL = 1 << 1, /* also a system call or an interrupt */
	PT_BRANCH_RETURN = 1 << 2,
	PT_BRANCH_ASYNC = 1 << 3, /* the instruction at @from has not run */
	PT_BRANCH_BEGIN = 1 << 4, /* of tracing; @from is 0 */
	PT_BRANCH_END = 1 << 5, /* of tracing; @to is 0 if unknown */
	PT_BRANCH_ABORT = 1 << 6,
	PT_BRANCH_IN_TRANSACTION = 1 << 7,
};

struct pt_branch {
	uint64_t from, to;
	uint64_t next_ip; /* where a call returns to, and where an ended trace should resume */
	unsigned flags; /* enum pt_branch_flag; 0 for no branch */
};

enum pt_step_kind {
	PT_STEP_CODE, /* instructions ran, or a branch was taken, or both */
	PT_STEP_GAP, /* the flow was lost at branch.from */
	PT_STEP_EXSTOP, /* the flow has come to that packet */
};

struct pt_step {
	enum pt_step_kind kind;
	const struct pt_code_block *block; /* its first @count instructions ran */
	unsigned count;
	struct pt_branch branch;
	uint64_t start_ns; /* before the step's packet; pt_flow.time_ns is that of the packet */
	enum trace_gap_cause cause;
	const struct mapping *mapping; /* of a gap, or NULL */
};

enum pt_flow_state {
	PT_FLOW_OFF, /* tracing is disabled */
	PT_FLOW_RUNNING,
	PT_FLOW_LOST, /* until the trace next gives an address */
};

enum {
	PT_RETURN_STACK_SIZE = 256 /* the hardware's has 64 */
};

struct pt_flow {
	/* Where the last step ended. */
	enum pt_flow_state state;
	uint64_t ip, ticks, time_ns;
	int32_t tid;
	uint32_t owner;
	const struct cpu_switch *slice; /* the switch that the thread runs since, or NULL */
	struct pt_query query;

	/* The rest is the flow's own. */
	const struct trace_origin *origin;
	const struct aux_chunk *chunk;
	bool compresses_returns;
	struct pt_code code;
	struct pt_flow_event event; /* read from the trace, but not yet reached in the code */
	bool packet_was_bad, in_transaction, aborted, in_guest;
	bool lacks_code; /* that was the cause of the last gap, in @missing */
	const struct mapping *missing;
	unsigned bits, next_bits;
	uint64_t next_bits_ip;
	uint64_t tsc, thread_until_ns;
	struct mapping_extent extent;
	uint64_t loop_ip, direct_branches;
	uint64_t returns[PT_RETURN_STACK_SIZE];
	unsigned return_top, return_count;
};

struct pt_flow_setup {
	const struct trace_origin *origin;
	const struct pt_library *library;
	struct pt_binaries *binaries;
	bool compresses_returns;
};

/* @chunk is the first of the stream's run. */
void pt_flow_init(struct pt_flow *flow, const struct pt_flow_setup *setup,
		  const struct aux_chunk *chunk);

/* Gives the flow its next segment, which starts with a PSB and must last until the next. */
void pt_flow_feed(struct pt_flow *flow, uint8_t *bytes, size_t size);

/* False at the end of the segment. The step's block lasts until the next call on the flow. */
bool pt_flow_next(struct pt_flow *flow, struct pt_step *step);

/* Makes the step of a gap, where bytes are missing after the segment that has just ended. */
void pt_flow_lose_data(struct pt_flow *flow, struct pt_step *step);

/*
 * Looks for @ip in the code that must run next, before any branch that needs the trace. Returns how
 * many calls lead there, with their return addresses in @calls; or -1 if it is not found.
 */
int pt_flow_look_ahead(struct pt_flow *flow, uint64_t ip, uint64_t *calls, unsigned room);

void pt_flow_fini(struct pt_flow *flow);
