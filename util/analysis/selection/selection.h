// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which samples a report is about. Names are looked up once, for the values that a survey finds,
 * so that a scan's workers only probe read-only tables. Zeroed selects everything.
 */
#pragma once

#include "util/analysis/selection/sample_survey.h"
#include "util/base/word_list.h"
#include "util/sample/time_ranges.h"
#include "util/symbol/symbols.h"

struct selection {
	/* A sample must match some item of each list that is not empty. */
	struct id_set pids, tids, cpus;
	struct word_list comms;
	struct word_list dsos; /* short names or paths */
	struct word_list symbols; /* names, or addresses such as 0x401000 */
	const char *symbol_part; /* text that the symbol's name must hold, or NULL */
	struct time_ranges times;

	/* The rest is made by selection_apply(). */
	unsigned topics; /* a bit for each enum survey_topic that is narrowed */
	struct hash_table accepted[SURVEY_TOPICS];
};

/*
 * Sets recording->filter, unless everything is selected. Items that match nothing become warnings.
 */
bool selection_apply(struct selection *selection, struct recording *recording,
		     struct symbols *symbols, struct error *err);

/* The filter of an applied selection's times and CPUs alone, and whether that keeps more. */
bool selection_window(struct selection *selection, struct sample_filter *filter);

void selection_fini(struct selection *selection);
