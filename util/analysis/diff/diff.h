// SPDX-License-Identifier: GPL-2.0-only
/* Compares two recordings' findings, and calls a difference a change only if it is beyond noise. */
#pragma once

#include "util/view/diff.h"

/* All arguments must outlive the result. */
struct diff diff_findings(const struct findings *before, const struct findings *after,
			  struct notes *notes, struct arena *arena);
