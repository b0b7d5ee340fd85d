// SPDX-License-Identifier: GPL-2.0-only
/* Turns the PEBS blocks of an Intel PT trace into samples of the events that wrote them. */
#pragma once

#include "arch/x86/pebs_source.h"
#include "arch/x86/pt_bindings.h"
#include "arch/x86/pt_walk.h"
#include "arch/x86/trace_origin.h"

enum {
	PT_MAX_SAMPLES_OF_A_BLOCK = 64 /* one for each counter */
};

/* The events that were recorded with aux-output. Read-only once set up. */
struct pt_pebs {
	const struct trace_origin *origin;
	struct pt_bindings bindings;
	struct pebs_format *formats; /* for each of the file's events */
	size_t event_count;
	uint16_t first_event;
	uint32_t kinds; /* ITRACE_AUX_OUTPUT, ITRACE_MEMORY, or 0 if there is nothing to decode */
};

void pt_pebs_init(struct pt_pebs *pebs, const struct trace_origin *origin,
		  const struct aux_setup *setup);

/* Fills the samples of the block that @walk has just completed, and returns how many. */
size_t pt_pebs_samples(const struct pt_pebs *pebs, const struct pt_walk *walk,
		       const struct aux_chunk *chunk, struct mem_sample *samples);

void pt_pebs_fini(struct pt_pebs *pebs);
