// SPDX-License-Identifier: GPL-2.0-only
/* What a recording says about its Intel PT trace. Read-only once opened. */
#pragma once

#include "arch/x86/pebs_source.h"
#include "arch/x86/pt_bindings.h"
#include "arch/x86/pt_time.h"
#include "arch/x86/trace_origin.h"

struct pt_trace {
	struct trace_origin origin;
	struct pt_rates rates;
	struct pt_bindings bindings;
	struct pebs_format *formats; /* for each of the file's events */
	size_t output_count; /* events with aux_output */
	uint16_t first_output;
	uint32_t kinds; /* ITRACE_AUX_OUTPUT, ITRACE_MEMORY, or 0 if there is nothing to decode */
};

/* For struct aux_decoder. */
void *pt_trace_open(const struct aux_setup *setup, struct error *err);
void pt_trace_close(void *trace);
