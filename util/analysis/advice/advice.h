// SPDX-License-Identifier: GPL-2.0-only
/* What to change about a contended line, in the program's language. */
#pragma once

#include "util/view/findings.h"

/*
 * Sentences that follow "Fix: ", or NULL for a line that nobody contends for. It is as specific as
 * the names in @detail allow, and works without any.
 */
const char *advice_for(const struct finding *finding, const struct line_detail *detail,
		       uint32_t line_size, struct arena *arena);
