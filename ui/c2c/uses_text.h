// SPDX-License-Identifier: GPL-2.0-only
/* A line's uses in aligned columns. Where even a terse row does not fit, each use takes two. */
#pragma once

#include "ui/c2c/uses.h"
#include "ui/format/sheet.h"

struct use_widths {
	unsigned start, end, data, who, function, srcline, samples, callee;
};

struct uses_layout {
	unsigned indent;
	bool full_names; /* cut nothing, though rows grow wider than the sheet */
	bool with_samples;
	const char
		*common_start; /* of the data's names, which a terse row leaves out; may be NULL */

	/* Set by uses_layout_fit(). */
	struct use_widths widths;
	bool terse, two_rows;
};

void uses_layout_fit(struct uses_layout *layout, const struct line_uses *uses, unsigned width);

void use_draw(struct sheet *sheet, const struct uses_layout *layout,
	      const struct line_use_row *use);
