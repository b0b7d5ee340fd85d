// SPDX-License-Identifier: GPL-2.0-only
/* The part of the advice that moves data apart: one function for each kind of boundary. */
#pragma once

#include "util/analysis/advice/conflicts.h"

struct layout_advice {
	struct buffer *out;
	const struct line_detail *detail;
	uint32_t line_size;
	bool in_kernel;
	enum source_language language; /* set by advise_on_layout() */
};

/* Appends whole sentences, the first in lower case. */
void advise_on_layout(struct layout_advice *advice);

/* These append a sentence without its full stop; or nothing, and return false. */
bool advise_on_objects(const struct layout_advice *advice, const struct boundary *boundary);
bool advise_on_elements(const struct layout_advice *advice, const struct boundary *boundary);
bool advise_on_members(const struct layout_advice *advice, const struct boundary *boundary);
