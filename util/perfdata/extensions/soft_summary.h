// SPDX-License-Identifier: GPL-2.0-only
/* EXTENSION_SOFT_SAMPLER. Version 1: u32 state of the watchpoints, u32 number of bursts. */
#pragma once

#include "util/perfdata/write/writer.h"

enum {
	BETWEEN_BURSTS_NS = 5000000, /* hits further apart than this are of different bursts */
};

enum watchpoint_state {
	WATCHPOINTS_ON,
	WATCHPOINTS_OFF, /* by request */
	WATCHPOINTS_REFUSED, /* by the kernel */
};

struct soft_summary {
	enum watchpoint_state watchpoints;
	uint32_t bursts;
};

void soft_summary_write(struct writer *writer, const struct soft_summary *summary);

/* False if the recording has none. */
bool soft_summary_read(const struct perfdata *file, struct soft_summary *summary,
		       struct notes *notes);
