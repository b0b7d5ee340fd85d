// SPDX-License-Identifier: GPL-2.0-only
/* Compares two recordings' findings, and calls a difference a change only if it is beyond noise. */
#pragma once

#include "util/view/diff.h"

/* @blindness is blindness_of() the later one. All arguments must outlive the result. */
struct diff diff_findings(const struct findings *before, const struct findings *after,
			  const char *blindness, struct notes *notes, struct arena *arena);
