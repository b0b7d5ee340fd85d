// SPDX-License-Identifier: GPL-2.0-only
/* --fail-on, --ignore and --baseline: the options that let a CI job keep false sharing out. */
#pragma once

#include "cmd/command.h"
#include "util/analysis/findings/baseline.h"
#include "util/analysis/findings/exemptions.h"
#include "util/view/diff.h"

struct gate_condition {
	bool false_sharing, inconclusive;
	double share; /* that the offending findings must reach together while contended, 0 to 1 */
};

struct gate_options {
	struct gate_condition condition;
	struct exemptions exemptions;
	struct baseline baseline;
};

extern const struct option_spec gate_option_specs[];

/* These set @call's status to STATUS_GATE or STATUS_INCONCLUSIVE, and say why in a warning. */
void gate_options_judge(struct gate_options *options, const struct findings *findings,
			struct invocation *call);
/* Only false sharing that is new or worse counts. */
void gate_options_judge_diff(struct gate_options *options, const struct diff *diff,
			     struct invocation *call);

void gate_options_fini(struct gate_options *options);
