// SPDX-License-Identifier: GPL-2.0-only
/* What an SPE record says about where its data came from, as a perf_mem_data_src. Thread-safe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The data-source codes of a family of cores. Each vendor has its own. */
struct spe_family;

/* NULL for a core whose codes we do not know. */
const struct spe_family *spe_family_of(uint64_t midr);

enum {
	SPE_NO_DATA_SOURCE = 1 << 16
};

/* @operation is the payload of a memory operation packet; @events are enum spe_event_bit. */
uint64_t spe_data_src(const struct spe_family *family, uint8_t operation, uint32_t events,
		      uint32_t data_source);

/* The part of it that any record has, loads and stores or not. */
uint64_t spe_tlb_src(uint32_t events);
