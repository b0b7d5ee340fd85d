// SPDX-License-Identifier: GPL-2.0-only
/* Sorts a memory sample into its one class, from its data source. Thread-safe. */
#pragma once

#include <stdbool.h>

#include "util/view/counts.h"

struct access_kind {
	uint8_t class; /* enum access_class */
	/* Packed, and with no bit left undefined, since it is part of a hash key. */
	bool locked : 1, blocked_data : 1, blocked_address : 1, dram_shared : 1;
	bool reads : 1, writes : 1; /* a locked access does both */
	bool snooped : 1; /* the hardware saw the line come from another core's cache; stores too */
	/* Of a remote class, as in perf, but from a core of the same node: another of AMD's CCXs.
	 */
	bool same_node : 1;
};

struct access_kind access_classify(uint64_t data_src, bool has_address);

/* Level numbers that older kernel headers lack. */
enum {
	LEVEL_L2_MISS_BUFFER = 5,
	LEVEL_MEMORY_SIDE_CACHE = 6,
	LEVEL_L0 = 7,
	LEVEL_UNCACHED = 8,
};

/* A PERF_MEM_LVLNUM_* or one of the above: the level's number where set, else from its bits. */
unsigned access_level(uint64_t data_src);

/* Adds @count samples of one kind. */
void access_count(struct access_counts *counts, struct access_kind kind, uint64_t count);
