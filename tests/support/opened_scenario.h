// SPDX-License-Identifier: GPL-2.0-only
/* A scenario as a report sees it: its recording, with AUX data decoded, and its symbols. */
#pragma once

#include "tests/support/scenario.h"
#include "util/sample/recording.h"
#include "util/symbol/symbols.h"

struct opened_scenario {
	struct notes notes;
	struct recording recording;
	struct symbols *symbols;
};

/* Ends the story and opens it with two workers. Any failure fails the test. */
void scenario_open(struct opened_scenario *opened, struct scenario *s);

void opened_scenario_fini(struct opened_scenario *opened);
