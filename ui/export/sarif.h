// SPDX-License-Identifier: GPL-2.0-only
/* The findings as a SARIF 2.1.0 log, which code review tools and editors show beside the source. */
#pragma once

#include <stdio.h>

#include "util/view/findings.h"

struct sarif_sources {
	/* What the advice of the finding at @position changes, or NULL. */
	const struct declaration_site *(*to_change)(void *context, size_t position);
	/* The path to give for one from the debug information: relative if it is in the project. */
	const char *(*place)(const char *path, struct arena *arena);
	void *context;
};

/* A result for each of the first @top findings. */
void sarif_write(FILE *out, const struct findings *findings, size_t top,
		 const struct sarif_sources *sources);
