// SPDX-License-Identifier: GPL-2.0-only
/* Which family of core wrote each CPU's SPE records. Read-only once loaded. */
#pragma once

#include "arch/arm64/spe_source.h"
#include "util/sample/aux_decoder.h"

struct spe_cores {
	uint32_t pmu_type;
	ARRAY(uint64_t) midr_of_cpu; /* 0 where unknown */
	uint64_t default_midr; /* for a CPU that is not listed; 0 if the cores differ */
};

/* Reads AUXTRACE_INFO of version 1 or 2. Unknown cores become warnings. */
bool spe_cores_load(struct spe_cores *cores, const struct aux_setup *setup, struct error *err);

const struct spe_family *spe_cores_family(const struct spe_cores *cores, int32_t cpu);

void spe_cores_fini(struct spe_cores *cores);
