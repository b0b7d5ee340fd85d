// SPDX-License-Identifier: GPL-2.0-only
/* One sample, whatever its source. */
#pragma once

#include "util/machine/timeline.h"
#include "util/perfdata/extensions/soft_access.h"
#include "util/view/sample_source.h"

enum {
	/*
	 * A bit of @misc that the kernel leaves unused. The sampler guessed @addr: it may be
	 * charged with the sample's time, but is no evidence of an access.
	 */
	SAMPLE_MISC_PRESUMED = 1 << 15,
	/* A bit that only MMAP and COMM records use: the operation never retired. */
	SAMPLE_MISC_WRONG_PATH = 1 << 13,
};

enum {
	/* As the @event of a decoder's sample: a gap in the control flow, with its cause in
	 * @weight. */
	EVENT_TRACE_GAP = UINT16_MAX
};

/* What control flow adds to a sample. It stands where a record would, whose type is never 0. */
struct trace_context {
	uint32_t type;
	uint16_t chain_words, branch_words;
	uint64_t words[]; /* the call chain and then the branch stack, as a SAMPLE has them */
};

struct mem_sample {
	uint64_t time_ns; /* or TIME_UNKNOWN */
	uint64_t ip;
	uint64_t addr; /* 0 if unknown; for a branch, its target */
	uint64_t phys_addr;
	uint64_t data_src; /* union perf_mem_data_src; 0 if the event has none */
	uint64_t period;
	int32_t pid, tid, cpu; /* -1 if unknown */
	uint32_t weight; /* latency in cycles, or 0 */
	uint16_t weight2; /* instruction latency; from SPE, issue latency */
	uint16_t weight3; /* retire or pipeline latency; from SPE, translation latency */
	uint16_t event; /* position in recording.events */
	uint16_t size; /* bytes accessed, or 0 if the source does not say */
	uint16_t misc; /* PERF_RECORD_MISC_*: the CPU mode, and whether @ip is exact */
	uint8_t role; /* enum sample_role */
	uint8_t page_shift; /* log2 of the data page size, or 0 */

	/* The scan fills these from the timeline, and @pid where a decoder left it at -1. */
	uint32_t owner;
	const char *comm; /* interned; NULL if unknown */
	const struct mapping *code, *data; /* of @ip and @addr; NULL if unmapped */

	/*
	 * For recording_parse_sample(), until the callback returns: the SAMPLE record; from AUX
	 * data, a trace_context or NULL.
	 */
	const uint8_t *record;
};

static inline bool mem_sample_is_decoded(const struct mem_sample *sample)
{
	return !sample->record || !memcmp(sample->record, &(uint32_t){ 0 }, sizeof(uint32_t));
}
