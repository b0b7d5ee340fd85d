// SPDX-License-Identifier: GPL-2.0-only
/* The source lines and the instructions around an access, with the line's samples beside them. */
#pragma once

#include "util/analysis/naming/line_use.h"
#include "util/symbol/symbols.h"
#include "util/view/findings.h"

/* @access is a position in @detail's accesses. The source is its own code's, if that has any. */
struct excerpt excerpt_source(struct symbols *symbols, const struct line_use *use,
			      const struct line_detail *detail, size_t access, struct arena *arena);
struct excerpt excerpt_assembly(struct symbols *symbols, const struct line_use *use,
				const struct line_detail *detail, size_t access,
				struct arena *arena);
