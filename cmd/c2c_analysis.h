// SPDX-License-Identifier: GPL-2.0-only
/* Takes one recording from its file to its findings, for c2c report, c2c diff and run. */
#pragma once

#include "cmd/options/filter_options.h"
#include "cmd/options/input_options.h"
#include "cmd/options/symbol_options.h"
#include "util/analysis/findings/findings_source.h"

struct c2c_analysis_options {
	struct input_options input;
	struct symbol_options symbols;
	struct filter_options filter;
	struct contention_options contention;
};

/* -d, --show-all and --double-cl, over a struct contention_options. */
extern const struct option_spec contention_option_specs[];

/* The result is source.findings. It must not be moved. */
struct c2c_analysis {
	struct recording recording;
	struct symbols *symbols;
	struct contention contention;
	struct findings_source source;
};

/* @options and @notes must outlive it. @progress may be NULL. Call fini on failure too. */
bool c2c_analysis_run(struct c2c_analysis *analysis, struct c2c_analysis_options *options,
		      const struct progress *progress, struct notes *notes, struct error *err);

void c2c_analysis_fini(struct c2c_analysis *analysis);
