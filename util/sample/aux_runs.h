// SPDX-License-Identifier: GPL-2.0-only
/* Cuts a recording's AUX streams into runs that decode on their own. */
#pragma once

#include "util/sample/aux_reader.h"

/* Whether decoding can start afresh at @head, given the @tail before it. */
typedef bool aux_cut_test(struct cursor tail, struct cursor head);

struct aux_runs {
	ARRAY(struct aux_run) list;
	struct aux_chunk *chunks;
};

/* Without @can_cut, a run ends only where data is missing. */
bool aux_runs_build(struct aux_runs *runs, const struct index *index, const struct input *input,
		    aux_cut_test *can_cut, struct error *err);

void aux_runs_fini(struct aux_runs *runs);
