// SPDX-License-Identifier: GPL-2.0-only
/* The browser of findings that are replaced while it is open. */
#pragma once

#include "ui/terminal/progress_bar.h"
#include "util/base/error.h"
#include "util/view/findings.h"

struct live_findings {
	const struct findings *findings; /* each one's notes are at the same address */
	const char *status; /* raw; such as "last 2 s" or "ended" */
	/*
	 * Does not wait. Returns whether it has changed the two above, which frees the old ones. It
	 * is not called while the user looks into a finding, or has paused.
	 */
	bool (*update)(void *context);
	void *context;
};

bool live_findings_browse(const struct live_findings *live, size_t top, bool callers,
			  struct progress_bar *bar, struct error *err);
