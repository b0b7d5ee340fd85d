// SPDX-License-Identifier: GPL-2.0-only
#include "util/analysis/mem/locality.h"

#include "util/sample/access_class.h"

/* Some cores call all DRAM local, so a recorded physical address overrides what the core reports.
 */
static enum locality locality_of_memory(const struct machine *machine,
					const struct mem_sample *sample, enum locality reported)
{
	int32_t home = locality_data_node(machine, sample);
	int32_t own = machine_cpu_node(machine, sample->cpu);

	if (home < 0 || own < 0)
		return reported;
	return home == own ? LOCALITY_LOCAL_MEMORY : LOCALITY_REMOTE_MEMORY;
}

enum locality locality_of(const struct machine *machine, const struct mem_sample *sample)
{
	struct access_kind access = access_classify(sample->data_src, true);

	switch (access.class) {
	case CLASS_LOAD_FILL_BUFFER:
	case CLASS_LOAD_L1:
	case CLASS_LOAD_L2:
	case CLASS_LOAD_LLC:
	case CLASS_LOAD_LOCAL_HITM:
	case CLASS_LOAD_PEER_L2:
	case CLASS_LOAD_PEER_LLC:
	case CLASS_STORE_L1_HIT:
		return LOCALITY_LOCAL_CACHE;
	case CLASS_LOAD_REMOTE_CACHE:
	case CLASS_LOAD_REMOTE_HITM:
	case CLASS_LOAD_REMOTE_PEER:
		return access.same_node ? LOCALITY_LOCAL_CACHE : LOCALITY_REMOTE_CACHE;
	case CLASS_LOAD_LOCAL_DRAM:
		return locality_of_memory(machine, sample, LOCALITY_LOCAL_MEMORY);
	case CLASS_LOAD_REMOTE_DRAM:
		return locality_of_memory(machine, sample, LOCALITY_REMOTE_MEMORY);
	default:
		return LOCALITY_UNKNOWN;
	}
}
