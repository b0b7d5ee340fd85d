// SPDX-License-Identifier: GPL-2.0-only
/*
 * Converts the trackers' times to the recording's. With an AUX trace those are different clocks,
 * which drift apart; so their offset is noted as the run goes on. Zeroed is no offset.
 */
#pragma once

#include "util/heap/block_table.h"

struct clock_offset {
	uint64_t time_ns;
	int64_t offset_ns;
};

struct clock_drift {
	ARRAY(struct clock_offset) offsets; /* by time */
};

void clock_drift_note(struct clock_drift *drift, uint64_t time_ns, int64_t offset_ns);

/* Converts every time in @table. */
void clock_drift_apply(const struct clock_drift *drift, struct block_table *table);

void clock_drift_fini(struct clock_drift *drift);
