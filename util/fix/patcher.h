// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turns a layout plan into edits of the project's sources. A patch is safe or absent: where the
 * sources leave a doubt, there is none, and the error says why.
 */
#pragma once

#include "util/analysis/advice/layout_plan.h"
#include "util/fix/patch.h"
#include "util/fix/project.h"

/* @patch, which is empty, is of no use after a failure. */
bool patch_plan(struct patch *patch, struct project *project, const struct layout_plan *plan,
		struct error *err);

/* What the patcher of each language is given. */
struct patch_job {
	struct patch *patch;
	struct project *project;
	const struct layout_plan *plan;
	const struct layout_change *change; /* one of the plan's */
	uint32_t line_size;
	struct error *err;
};

bool patch_c(const struct patch_job *job);
bool patch_go(const struct patch_job *job);
bool patch_rust(const struct patch_job *job);

/* For the patchers: "Queue" of "jobs::Queue<int>", "main.Queue[int]" or "struct Queue". */
const char *plain_name(const char *name, struct arena *arena);
