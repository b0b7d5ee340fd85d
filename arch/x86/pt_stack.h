// SPDX-License-Identifier: GPL-2.0-only
/* The call stacks of traced threads, from their calls and returns. */
#pragma once

#include <pthread.h>

#include "arch/x86/pt_flow.h"

struct pt_frame {
	uint64_t return_ip;
	bool untraced; /* the call ended the trace, so its return will not be seen */
};

struct pt_stack_change {
	enum pt_stack_op {
		PT_STACK_PUSH,
		PT_STACK_RETURN, /* to frame.return_ip, if the stack has that */
		PT_STACK_CLEAR,
	} op;
	struct pt_frame frame;
};

/* What a thread did to its stack in one time slice: from a switch until the CPU's next. */
struct pt_slice_log {
	uint64_t time_ns;
	const struct cpu_switch *slice;
	uint32_t first_owner, last_owner;
	bool after_loss,
		before_loss; /* trace is missing back to its CPU's previous log; up to its next */
	ARRAY(struct pt_stack_change) changes;
};

/* The stack that each slice starts with. Threads add logs; after the link it is read-only. */
struct pt_slice_stacks {
	const struct switches *switches;
	pthread_mutex_t lock;
	ARRAY(struct pt_slice_log) logs;
	ARRAY(struct pt_frame_node) nodes;
	uint32_t *tops; /* for each switch: a position in nodes, plus 1 */
};

struct pt_frame_node {
	struct pt_frame frame;
	uint32_t caller, depth;
};

struct pt_slice_stacks *pt_slice_stacks_new(const struct switches *switches);
void pt_slice_stacks_link(struct pt_slice_stacks *stacks);
void pt_slice_stacks_free(struct pt_slice_stacks *stacks);

enum {
	PT_STACK_MAX = 2048 /* beyond it the outer half is forgotten */
};

/* The stack of whichever thread runs in one stream. Set the first three members, zero the rest. */
struct pt_stack {
	struct pt_slice_stacks *slices; /* NULL if the stream has one thread */
	bool surveys; /* it only adds logs to @slices */
	bool lost; /* nothing has been seen since a gap */

	ARRAY(struct pt_frame) frames; /* outermost first */
	const struct cpu_switch *slice;
	uint32_t owner;
	uint64_t resume_ip;
	struct pt_slice_log log;
};

/* Call it when a step has left the flow with another slice or owner. */
void pt_stack_switch(struct pt_stack *stack, const struct pt_flow *flow);

void pt_stack_follow(struct pt_stack *stack, const struct pt_branch *branch);

/* After a gap. */
void pt_stack_lose(struct pt_stack *stack);

void pt_stack_fini(struct pt_stack *stack);
