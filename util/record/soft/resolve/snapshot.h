// SPDX-License-Identifier: GPL-2.0-only
/* A thread's registers and the top of its stack, as a sample has them. */
#pragma once

#include "util/code/registers.h"
#include "util/perfdata/sample_record.h"

enum {
	STACK_COPY_BYTES = 512,
};

struct snapshot {
	int32_t pid, tid;
	uint64_t ip;
	struct registers registers;
	struct cursor stack; /* from the stack pointer up */
};

/* Adds what snapshot_of() needs to an event's samples. */
void snapshot_request(struct perf_event_attr *attr, const struct instruction_set *set);

/* False unless the sample is of 64-bit code. The snapshot points into the sample's record. */
bool snapshot_of(struct snapshot *snapshot, const struct instruction_set *set,
		 const struct sample_record *sample);
