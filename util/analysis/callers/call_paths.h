// SPDX-License-Identifier: GPL-2.0-only
/* The call chains of groups of samples, as a trie of addresses. No symbols. Zeroed is empty. */
#pragma once

#include "util/sample/callchain.h"
#include "util/symbol/symbols.h"

#define CALL_GROUP_NONE UINT64_MAX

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

void call_paths_fini(struct call_paths *paths);
