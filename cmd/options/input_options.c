// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/options/input_options.h"

#include "arch/arch.h"

static bool set_itrace(void *field, const char *value, struct error *err)
{
	struct itrace checked;

	return option_set_text(field, value, err) &&
	       itrace_parse(&checked, *(const char **)field, err);
}

#define FIELD(name) offsetof(struct input_options, name)

const struct option_spec input_option_specs[] = {
	{ "input", 'i', "FILE", "the recording (default perf.data; - is standard input)",
	  option_set_text, FIELD(path) },
	{ "force", 'f', NULL, "read another user's file as root, or one that expands 1000-fold",
	  option_set_flag, FIELD(force) },
	{ "itrace", 0, "[LETTERS]", "which samples to make from an AUX trace, as in perf",
	  set_itrace, FIELD(itrace) },
	{ "no-itrace", 0, NULL, "do not decode AUX traces", option_set_flag, FIELD(no_itrace) },
	{ "midr", 0, "MIDR", "read SPE data sources as those of this Arm core", option_set_u64,
	  FIELD(midr) },
	{ "jobs", 0, "N", "threads to read with (default: one for each CPU)", option_set_unsigned,
	  FIELD(jobs) },
	{ "verbose", 'v', NULL, NULL, option_count_flag, FIELD(verbose) },
	{ 0 },
};

bool input_options_open(const struct input_options *options, const char *default_itrace,
			const struct progress *progress, struct recording *recording,
			struct notes *notes, struct error *err)
{
	struct recording_options opening = {
		.file = { input_path(options), options->force, progress },
		.midr = options->midr,
		.jobs = options->jobs,
		.decoders = arch_aux_decoders,
		.binaries = options->binaries,
		.flow_itrace = options->itrace && *options->itrace ? NULL : options->flow_itrace,
	};

	if (!options->no_itrace &&
	    !itrace_parse(&opening.itrace, options->itrace ? options->itrace : default_itrace, err))
		return false;
	return recording_open(recording, &opening, notes, err);
}
