// SPDX-License-Identifier: GPL-2.0-only
/* Call stacks of sleeping, faulting and sampled threads, put in terms of the program's own code. */
#pragma once

#include "util/perfdata/extensions/thread_times.h"
#include "util/sample/callchain.h"
#include "util/symbol/symbols.h"
#include "util/view/time_view.h"

enum {
	INLINED_MAX = 32
};

struct mapped_stack {
	struct {
		const struct mapping *code; /* may be NULL */
		uint64_t addr; /* in the instruction: for a caller, in its call */
	} frames[STACK_DEPTH];
	size_t depth; /* innermost first; at least 1 */
};

struct mapped_stack mapped_stack_of_poll(const struct timeline *timeline,
					 const struct polled_stack *polled, int32_t tid,
					 uint64_t time_ns);
/* Thread-safe. The scan must deliver callers. */
struct mapped_stack mapped_stack_of_sample(const struct callchains *chains,
					   const struct mem_sample *sample);

/* The functions at one frame, inlined ones first. Returns how many: 0 if it has no name. */
size_t mapped_stack_functions(const struct mapped_stack *stack, size_t frame,
			      struct symbols *symbols, struct source_frame functions[INLINED_MAX]);

/* "a.c:9", or NULL. */
const char *source_frame_line(const struct source_frame *frame, struct arena *arena);

/*
 * The innermost own frame. A thread that never leaves the system's libraries gets the first frame
 * outside the innermost library.
 */
struct code_site mapped_stack_site(const struct mapped_stack *stack, struct symbols *symbols,
				   struct arena *arena);

/* Sums weights by site. Zeroed is empty. */
struct site_tally {
	struct hash_table sites;
};

/* The site's share is its weight. Its strings must outlive the tally. */
void site_tally_add(struct site_tally *tally, struct code_site site);
bool site_tally_has_symbol(const struct site_tally *tally, const char *symbol);
/* @total_weight is above 0. */
struct code_sites site_tally_shares(const struct site_tally *tally, double total_weight,
				    struct arena *arena);
void site_tally_fini(struct site_tally *tally);
