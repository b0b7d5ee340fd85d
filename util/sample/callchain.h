// SPDX-License-Identifier: GPL-2.0-only
/* The call chains of samples, resolved to mappings. Read-only once set up, so thread-safe. */
#pragma once

#include "util/machine/user_stack.h"
#include "util/sample/recording.h"

enum {
	CALLCHAIN_MAX = 1024 /* room that holds any chain the kernel makes by default, and more */
};

struct call_frame {
	uint64_t ip; /* as recorded; for all frames but the first, usually a return address */
	const struct mapping *code; /* NULL if unmapped */
	uint16_t cpu_mode; /* PERF_RECORD_MISC_KERNEL, _USER, ... */
	bool is_return; /* the call is the instruction before @ip */
	bool by_frame_pointer; /* so a caller may be missing between this and the frame before */
};

struct callchains {
	const struct recording *recording;
	struct hash_table deferred; /* where the user parts that came later lie in the file */
	struct user_stack_reader
		stacks; /* for the caller to set; without it, stack copies are unused */
};

/* Call fini on failure too. It reads the file only if that has deferred chains. */
bool callchains_init(struct callchains *chains, const struct recording *recording,
		     struct error *err);

/* Whether the memory samples have call chains; without memory samples, whether any others do. */
bool callchains_recorded(const struct recording *recording);

/*
 * Fills up to @room frames of a sample that a scan is delivering, innermost first and without the
 * context markers. Returns how many: 0 for a sample without a chain.
 */
size_t callchains_resolve(const struct callchains *chains, const struct mem_sample *sample,
			  struct call_frame *frames, size_t room);

/* Whether callchains_callers() can find anything: the software samplers keep callers without -g. */
bool callchains_have_callers(const struct recording *recording);

/* The same without the sampled instruction itself, and from the best source that a sample has. */
size_t callchains_callers(const struct callchains *chains, const struct mem_sample *sample,
			  struct call_frame *frames, size_t room);

/* How many of a sample's @frames come before its first caller. It may be more than @count. */
size_t callchains_first_caller(const struct mem_sample *sample, const struct call_frame *frames,
			       size_t count);

void callchains_fini(struct callchains *chains);
