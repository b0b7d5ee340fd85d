// SPDX-License-Identifier: GPL-2.0-only
/* Who calls the code that uses the listed lines. Zeroed is ready. */
#pragma once

#include "util/analysis/callers/call_paths.h"
#include "util/analysis/contention/contention.h"

struct line_callers {
	struct call_paths paths;
	bool collected;
};

/*
 * The callers of the access at @site, which is @offset bytes into the line at position @line; NULL
 * if only evidence shows that access. The first call scans, once for all lines.
 */
const struct caller *line_callers_find(struct line_callers *callers, struct contention *contention,
				       size_t line, uint32_t offset, const struct access_site *site,
				       struct arena *arena);

void line_callers_fini(struct line_callers *callers);
