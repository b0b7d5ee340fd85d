// SPDX-License-Identifier: GPL-2.0-only
/* The call chains of groups of samples, as a trie of addresses. No symbols. Zeroed is empty. */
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

/* Nodes are named by their position + 1, so that 0 is none. A group's root has no parent. */
struct call_node {
	struct call_step {
		uint64_t parent;
		uint64_t ip; /* within the accessing or calling instruction; of a root, the group */
		const struct mapping *code;
		uint64_t by_frame_pointer; /* as in struct call_frame */
	} key;
	uint64_t samples;
	uint32_t first_caller, next_sibling;
};

struct call_paths {
	struct hash_table nodes;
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

/* NULL if the group has no sample. Its callers are the sampled instructions themselves. */
const struct call_node *call_paths_root(const struct call_paths *paths, uint64_t group);

static inline struct call_node *call_paths_node(const struct call_paths *paths, uint32_t id)
{
	return id ? &HASH_ENTRIES(&paths->nodes, struct call_node)[id - 1] : NULL;
}

/*
 * Copies those of @group's paths that lead through the call at @addr, wherever other processes have
 * mapped that code.
 */
void call_paths_copy_through(struct call_paths *copy, const struct call_paths *paths,
			     uint64_t group, const struct mapping *code, uint64_t addr);

void call_paths_fini(struct call_paths *paths);
