// SPDX-License-Identifier: GPL-2.0-only
/* A line's uses in aligned columns. A use that does not fit in one row takes two. */
#pragma once

#include "ui/c2c/uses.h"
#include "ui/text/sheet.h"

struct uses_layout {
	unsigned indent;
	unsigned start, end, data, who, function, srcline, samples; /* widths */
	bool two_rows;
	bool full_names; /* cut nothing, though rows grow wider than the sheet */
};

/* Set indent and full_names first. @samples adds a column with each use's samples. */
void uses_layout_fit(struct uses_layout *layout, const struct line_uses *uses, unsigned width,
		     bool samples);

void use_draw(struct sheet *sheet, const struct uses_layout *layout,
	      const struct line_use_row *use);
