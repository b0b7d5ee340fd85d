// SPDX-License-Identifier: GPL-2.0-only
/* The blocks from mmap(), which unlike others can be given back in parts. Zeroed is empty. */
#pragma once

#include "util/heap/block_store.h"

struct live_mappings {
	ARRAY(struct block) list;
};

/* It replaces whatever was mapped there. In both, mappings that end go to @store. */
void live_mappings_add(struct live_mappings *mappings, struct block_store *store,
		       const struct block *mapping);

/* Ends the mappings under @hole, and starts what is left of them anew. False if there were none. */
bool live_mappings_cut(struct live_mappings *mappings, struct block_store *store,
		       const struct block *hole);
