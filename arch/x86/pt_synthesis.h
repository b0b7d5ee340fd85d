// SPDX-License-Identifier: GPL-2.0-only
/* Makes samples from the control flow of an Intel PT stream, and gives PEBS samples their callers.
 */
#pragma once

#include "arch/x86/pt_pebs.h"
#include "arch/x86/pt_stack.h"

/* What to make. All threads share it, read-only but for a survey's logs. */
struct pt_synthesis_plan {
	struct pt_flow_setup flow;
	const struct pt_rates *rates;
	const struct pt_pebs *pebs;
	struct pt_slice_stacks *slices; /* NULL if no thread has more than one time slice */
	bool is_snapshot;

	unsigned branch_flags; /* a branch with any of these gets a sample */
	uint64_t period; /* of instruction samples; 0 for none */
	bool period_is_time; /* in ticks, and then a power of two */
	uint16_t branch_event, instruction_event;
	unsigned chain_length, history_length; /* 0 for none */
	bool gaps; /* become samples */
};

/* The state of one run. */
struct pt_synthesis;

struct pt_synthesis *pt_synthesis_new(const struct pt_synthesis_plan *plan,
				      struct aux_reader *reader, struct aux_counts *counts);

/* As aux_decoder.decode. */
size_t pt_synthesis_run(struct pt_synthesis *synthesis, struct mem_sample *samples, size_t room,
			struct aux_counts *counts);

void pt_synthesis_free(struct pt_synthesis *synthesis);
