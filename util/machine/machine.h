// SPDX-License-Identifier: GPL-2.0-only
/* The recorded machine, replayed from the side-band. Read-only and thread-safe once built. */
#pragma once

#include "util/machine/clock.h"
#include "util/machine/switches.h"
#include "util/machine/timeline.h"
#include "util/perfdata/read/index.h"

enum {
	LINE_SIZE_MAX = 256
};

struct loss {
	uint64_t lost_records, lost_samples, throttles;
	uint64_t aux_truncated, aux_partial, aux_collisions; /* AUX records with each flag */
	bool aux_overwritten; /* snapshot mode */
};

/* Where a full AUX buffer stopped its trace. */
struct aux_truncation {
	uint64_t stream_offset;
	int32_t cpu, tid;
};

struct machine {
	const struct perfdata *file;
	struct timeline *timeline;
	struct switches switches;
	struct trace_clock clock;
	struct loss loss;
	ARRAY(struct aux_truncation) truncations; /* by offset */
	uint32_t line_size;
	ARRAY(int32_t) node_of_cpu;
};

/* @file must outlive the machine. Loss and damaged records become warnings. */
void machine_init(struct machine *machine, const struct perfdata *file, const struct index *index,
		  struct notes *notes);

/* Both give -1 where the recording does not say. */
int32_t machine_cpu_node(const struct machine *machine, int32_t cpu);
int32_t machine_memory_node(const struct machine *machine, uint64_t phys_addr);

void machine_fini(struct machine *machine);
