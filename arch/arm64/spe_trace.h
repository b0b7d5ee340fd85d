// SPDX-License-Identifier: GPL-2.0-only
/* What a recording's SPE trace is, and which events are made from it. Read-only once opened. */
#pragma once

#include "arch/arm64/spe_cores.h"

enum {
	SPE_OUTPUTS_MAX = 10
};

/* An event that gets one sample for each record that meets its condition. */
struct spe_output {
	const char *name;
	enum itrace_kind kind;
	uint32_t event_bit; /* the condition, but for memory and instructions */
	uint16_t event; /* position in the recording's events */
};

struct spe_trace {
	const struct machine *machine;
	struct spe_cores cores;
	bool timed;
	bool only_memory;
	uint64_t instruction_period;
	struct spe_output outputs[SPE_OUTPUTS_MAX];
	size_t output_count;
};

/* The open and close of an aux_decoder. */
void *spe_trace_open(const struct aux_setup *setup, struct error *err);
void spe_trace_close(void *trace);
