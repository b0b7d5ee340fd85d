// SPDX-License-Identifier: GPL-2.0-only
/* Finds the place in the program's own code that led to a sample. It remembers its answers. */
#pragma once

#include "util/analysis/callers/call_paths.h"

struct own_place {
	const struct mapping *code; /* NULL if there is none, or it is unknown */
	uint64_t call; /* an address within the call; 0 for the sampled instruction itself */
	uint64_t addr; /* that @source is of: the same, or a jump that took the place of a call */
	struct source_frame source;
	bool is_direct; /* it calls the sampled function itself */
};

/* Set the first two members and zero the rest. One thread. */
struct own_callers {
	const struct machine *machine;
	struct symbols *symbols;
	struct stack_unwinder *unwinder;
	struct hash_table places, calls;
};

/* The instruction at @addr, if it is own code or was inlined into some. */
struct own_place own_callers_at(struct own_callers *callers, const struct mapping *code,
				uint64_t addr);

/* The nearest own frame among @chain's callers. */
struct own_place own_callers_find(struct own_callers *callers, const struct call_paths *paths,
				  const struct counted_chain *chain);

void own_callers_fini(struct own_callers *callers);
