// SPDX-License-Identifier: GPL-2.0-only
/* Turns the source word of a PEBS block into a union perf_mem_data_src. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

struct pebs_format {
	uint64_t operation; /* PERF_MEM_OP_LOAD, PERF_MEM_OP_STORE or PERF_MEM_OP_NA */
	const struct pebs_core *core; /* NULL if the word's meaning is unknown */
};

/* @cpuid is the recording's, or NULL. */
struct pebs_format pebs_format_of(const struct perf_event_attr *attr, const char *cpuid);

/* @word is NULL for a block without one. */
uint64_t pebs_data_src(const struct pebs_format *format, const uint64_t *word);
