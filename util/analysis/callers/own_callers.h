// SPDX-License-Identifier: GPL-2.0-only
/* Divides a group's samples among the places in the program's own code that led to them. */
#pragma once

#include "util/analysis/callers/call_paths.h"

struct own_caller {
	const struct mapping *code; /* NULL for the samples whose own frame is unknown */
	uint64_t call; /* an address within the call */
	uint64_t addr; /* that @source is of: the same, or a jump that took the place of a call */
	struct source_frame source;
	bool is_direct; /* it calls the sampled function itself */
	uint64_t samples;
};

/* Set the first three members and zero the rest. One thread. */
struct own_callers {
	const struct call_paths *paths;
	const struct machine *machine;
	struct symbols *symbols;
	struct stack_unwinder *unwinder;
	ARRAY(struct own_caller) found;
};

/*
 * Replaces callers->found with the nearest own frame on each of @group's paths, leaving out the
 * sampled instruction. One place may occur several times. The samples add up to the group's.
 */
void own_callers_find(struct own_callers *callers, uint64_t group);

void own_callers_fini(struct own_callers *callers);
