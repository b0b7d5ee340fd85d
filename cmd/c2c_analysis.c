// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/c2c_analysis.h"

static bool set_ranking(void *field, const char *value, struct error *err)
{
	static const char *const words[] = {
		[RANK_BY_HITM] = "tot",	       [RANK_BY_LOCAL_HITM] = "lcl",
		[RANK_BY_REMOTE_HITM] = "rmt", [RANK_BY_PEER] = "peer",
		[RANK_BY_CYCLES] = "cycles",
	};
	size_t chosen;

	if (!option_choose(value, words, COUNT_OF(words), &chosen, err))
		return false;
	*(enum ranking *)field = chosen;
	return true;
}

#define FIELD(name) offsetof(struct contention_options, name)

const struct option_spec contention_option_specs[] = {
	{ "display", 'd', "WHAT", "rank by tot, lcl or rmt HITMs, peer snoops, or cycles",
	  set_ranking, FIELD(ranking) },
	{ "show-all", 0, NULL, "list lines that nobody contends for too", option_set_flag,
	  FIELD(show_all) },
	{ "double-cl", 0, NULL, "take each aligned pair of lines as one", option_set_flag,
	  FIELD(double_lines) },
	{ 0 },
};

bool c2c_analysis_run(struct c2c_analysis *analysis, struct c2c_analysis_options *options,
		      const struct progress *progress, struct notes *notes, struct error *err)
{
	struct recording *recording = &analysis->recording;

	options->input.binaries = &options->symbols;
	if (!input_options_open(&options->input, "M", progress, recording, notes, err) ||
	    !recording_require_memory(recording, err))
		return false;
	if (recording->repeating_events && !(recording->itrace.kinds & ITRACE_MEMORY)) {
		error_set(err,
			  "cache lines are counted from memory samples, which --itrace leaves out");
		return error_remedy(err, "use --itrace=M, which is the default");
	}
	analysis->symbols = symbol_options_open(&options->symbols, &recording->machine, notes);
	if (!filter_options_apply(&options->filter, recording, analysis->symbols, err) ||
	    !contention_find(&analysis->contention, recording, analysis->symbols,
			     &options->contention, err))
		return false;
	findings_source_init(&analysis->source, &analysis->contention);
	return true;
}

void c2c_analysis_fini(struct c2c_analysis *analysis)
{
	findings_source_fini(&analysis->source);
	contention_fini(&analysis->contention);
	symbols_free(analysis->symbols);
	recording_fini(&analysis->recording);
}
