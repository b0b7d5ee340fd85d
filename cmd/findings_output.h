// SPDX-License-Identifier: GPL-2.0-only
/* Shows findings in the chosen format, and the options that say which and how much. */
#pragma once

#include "cmd/output_options.h"
#include "util/view/findings.h"

enum findings_view {
	VIEW_FINDINGS,
	VIEW_LINES,
	VIEW_ACCESSES,
	VIEW_FUNCTIONS,
	VIEW_THREADS,
	VIEW_CPUS,
	VIEW_NODES,
	VIEW_TIMELINE,
	VIEW_COUNTERS,
};

struct findings_options {
	size_t top; /* 0 for the format's default */
	enum findings_view view;
	bool callers, latency;
};

extern const struct option_spec findings_option_specs[];

/* For FORMAT_STDIO it prints the text. Fails only if the browser cannot start. */
bool findings_show(struct output *output, const struct findings_options *options,
		   const struct findings *findings, struct error *err);
