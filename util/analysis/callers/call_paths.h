// SPDX-License-Identifier: GPL-2.0-only
/*
 * The call chains of groups of samples, as addresses. No symbols. Zeroed is empty.
 *
 * A chain is a list of steps from the sampled instruction outwards. Chains that end alike share
 * those steps, across all groups, so memory grows with the distinct chains and not with the groups.
 */
#pragma once

#include "util/sample/callchain.h"
#include "util/symbol/symbols.h"

#define CALL_GROUP_NONE UINT64_MAX

/* The same code in two processes is one place, though it has two addresses. */
struct code_position {
	uint64_t backing; /* its id + 1, or 0 outside files */
	uint64_t offset; /* in the file, or else the address */
};

static inline struct code_position code_position_of(const struct mapping *code, uint64_t addr)
{
	if (!code || code->backing->kind != BACKING_FILE)
		return (struct code_position){ 0, addr };
	return (struct code_position){ code->backing->id + 1ULL, mapping_file_offset(code, addr) };
}

static inline int code_position_compare(struct code_position a, struct code_position b)
{
	return a.backing != b.backing ? COMPARE(a.backing, b.backing) : COMPARE(a.offset, b.offset);
}

/* Steps and chains are named by their position + 1, so that 0 is none. */
struct call_step {
	uint64_t ip; /* within the accessing or calling instruction */
	const struct mapping *code;
	uint32_t caller;
	uint32_t by_frame_pointer; /* as in struct call_frame */
};

/* The samples of one group that have one chain. */
struct counted_chain {
	struct counted_chain_key {
		uint64_t group, first_step;
	} key;
	uint64_t samples, ticks;
	uint32_t next; /* of the same group */
};

struct call_paths {
	struct hash_table steps, chains, groups;
};

struct call_grouping {
	/* Called on all workers. CALL_GROUP_NONE leaves the sample out. */
	uint64_t (*group_of)(void *context, unsigned worker, const struct mem_sample *sample);
	void *context;
	size_t max_depth; /* in frames; 0 for all */
	struct symbols *symbols; /* says where the binaries are, to unwind stack copies; or NULL */
	bool takes_all; /* also evidence, and the few callers that samples have without -g */
	const struct address_sieve *sieve; /* optional, as in struct scan */
};

/* One scan. */
bool call_paths_collect(struct call_paths *paths, struct recording *recording,
			const struct call_grouping *grouping, struct error *err);

/* A group's chains come in no useful order. Both return NULL at the end. */
const struct counted_chain *call_paths_first(const struct call_paths *paths, uint64_t group);
const struct counted_chain *call_paths_next(const struct call_paths *paths,
					    const struct counted_chain *chain);

/* NULL for 0. */
const struct call_step *call_paths_step(const struct call_paths *paths, uint32_t id);

void call_paths_fini(struct call_paths *paths);
