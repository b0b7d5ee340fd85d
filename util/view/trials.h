// SPDX-License-Identifier: GPL-2.0-only
/* What `c2c try` measured. Strings are raw text, NULL where there is none: renderers escape them.
 */
#pragma once

#include <stdbool.h>

#include "util/base/notes.h"

enum trial_outcome {
	TRIAL_FASTER,
	TRIAL_SLOWER,
	TRIAL_NO_DIFFERENCE,
	TRIAL_BUILD_FAILED,
	TRIAL_RUN_FAILED,
	TRIAL_OUT_OF_TIME,
};

enum contention_left {
	CONTENTION_UNKNOWN,
	CONTENTION_GONE,
	CONTENTION_REMAINS,
};

/* How many times better the patched program is, with a 99% confidence interval. */
struct speedup {
	size_t pairs; /* of runs; 0 if nothing was measured */
	double ratio, low, high;
	double before, after; /* geometric means of the seconds, or of the metric */
};

struct patch_trial {
	size_t finding; /* its number; 0 for a patch of the user's */
	const char *key, *advice, *patch;
	enum trial_outcome outcome;
	struct speedup speedup;
	enum contention_left contention;
	const char *failure, *output; /* what went wrong, and the end of what that printed */
};

struct unpatched_finding {
	size_t finding;
	const char *key, *advice, *why;
};

struct trials {
	ARRAY(struct patch_trial) tried;
	ARRAY(struct unpatched_finding) unpatched;
	const char *why_empty; /* if there is no finding at all */
	const char *metric; /* NULL for wall time */
	const struct notes *notes;
};

static inline void trials_fini(struct trials *trials)
{
	ARRAY_FREE(&trials->tried);
	ARRAY_FREE(&trials->unpatched);
}
