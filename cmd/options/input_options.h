// SPDX-License-Identifier: GPL-2.0-only
/* The options of every command that reads a recording. */
#pragma once

#include "cmd/options/options.h"
#include "util/sample/recording.h"

struct input_options {
	const char *path; /* NULL for perf.data */
	const char *itrace; /* NULL for the command's default */
	bool no_itrace, force;
	uint64_t midr;
	unsigned jobs, verbose;

	/* Set by the command, for Intel PT's control flow. Either may be NULL. */
	const struct symbol_options *binaries;
	const char *flow_itrace; /* the default letters for a trace without memory samples */
};

extern const struct option_spec input_option_specs[];

static inline const char *input_path(const struct input_options *options)
{
	return options->path ? options->path : PERFDATA_USUAL_PATH;
}

/* @default_itrace is "M", or "" for perf's default set. @progress may be NULL. */
bool input_options_open(const struct input_options *options, const char *default_itrace,
			const struct progress *progress, struct recording *recording,
			struct notes *notes, struct error *err);
