// SPDX-License-Identifier: GPL-2.0-only
/* Whether an access was served on its CPU's own NUMA node. Thread-safe. */
#pragma once

#include "util/machine/machine.h"
#include "util/sample/mem_sample.h"

enum locality {
	LOCALITY_LOCAL_CACHE,
	LOCALITY_LOCAL_MEMORY,
	LOCALITY_REMOTE_CACHE,
	LOCALITY_REMOTE_MEMORY,
	LOCALITY_UNKNOWN,
};

/* The node that holds the sample's physical address, or -1. */
static inline int32_t locality_data_node(const struct machine *machine,
					 const struct mem_sample *sample)
{
	return sample->phys_addr ? machine_memory_node(machine, sample->phys_addr) : -1;
}

enum locality locality_of(const struct machine *machine, const struct mem_sample *sample);
