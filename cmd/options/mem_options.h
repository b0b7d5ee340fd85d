// SPDX-License-Identifier: GPL-2.0-only
/* The options of `mem report` that no other command has. */
#pragma once

#include "cmd/options/options.h"
#include "ui/mem/mem_stdio.h"
#include "util/analysis/mem/layout.h"

struct mem_options {
	const char *sort, *fields; /* as typed, or NULL */
	unsigned ops; /* as in struct mem_scope */
	bool hierarchy, type_profile, numa, phys_data, page_size;
	bool show_period, show_modes;
	bool hide_unresolved, relative, dump, callers;
	bool full_paths, nanoseconds;
	unsigned max_stack;
	size_t top; /* 0 for all */
	double least_share;
	uint64_t quantum_ns; /* 0 for the default */
	struct stdio_style style;
};

extern const struct option_spec mem_option_specs[];
/* perf's other options: hidden, and either refused by name or asking for what we do anyway. */
extern const struct option_spec mem_perf_option_specs[];

void mem_options_fini(struct mem_options *options);
