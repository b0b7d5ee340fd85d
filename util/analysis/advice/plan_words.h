// SPDX-License-Identifier: GPL-2.0-only
/* A layout plan as sentences, in the syntax of the program's language. */
#pragma once

#include "util/analysis/advice/layout_plan.h"
#include "util/base/buffer.h"

/* Appends whole sentences, the first in lower case. */
void plan_words_append(struct buffer *out, const struct layout_plan *plan);
