// SPDX-License-Identifier: GPL-2.0-only
/* Sorts a memory sample into its one class, from its data source. Thread-safe. */
#pragma once

#include <stdbool.h>

#include "util/view/counts.h"

struct access_kind {
	uint8_t class; /* enum access_class */
	bool locked, blocked_data, blocked_address, dram_shared;
	bool reads, writes; /* a locked access does both */
	bool snooped; /* the hardware saw the line come from another core's cache; stores too */
};

struct access_kind access_classify(uint64_t data_src, bool has_address);

/* Adds @count samples of one kind. */
void access_count(struct access_counts *counts, struct access_kind kind, uint64_t count);
