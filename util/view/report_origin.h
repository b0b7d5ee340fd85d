// SPDX-License-Identifier: GPL-2.0-only
/* The recording that a report is about. Strings are raw, and NULL where unknown. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "util/base/notes.h"

struct report_origin {
	const char *file, *host, *source;
	const struct notes *notes; /* making the report may add to them, so show them last */
};
