// SPDX-License-Identifier: GPL-2.0-only
/* The patch for one finding of a recording, against the sources in the current folder. */
#pragma once

#include "util/analysis/findings/findings_source.h"
#include "util/fix/patcher.h"
#include "util/view/patch_query.h"

/* For the finding at @position in the list. @patch is empty; on failure, @err says why there is
 * none. */
bool finding_patch(struct patch *patch, struct findings_source *source, size_t position,
		   struct project *project, struct error *err);

/* Whether a failure is memprof's own, and no reason that lies in the finding or its sources. */
bool finding_patch_is_broken(const struct error *err);

/* Answers a renderer's struct patch_query. Set @findings and zero the rest. */
struct patch_source {
	struct findings_source *findings;
	struct project project;
};

struct shown_patch patch_source_ask(void *context, size_t position, struct arena *arena);
void patch_source_fini(struct patch_source *source);

/* What every patch leaves to the user. */
#define PATCH_REMINDER                                                                           \
	"If this data is written to a file, sent over the wire or part of a library's ABI, its " \
	"new layout is yours to judge."
