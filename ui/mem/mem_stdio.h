// SPDX-License-Identifier: GPL-2.0-only
/* The memory report in perf's layout: comment lines, and a table for each event. */
#pragma once

#include "ui/format/printer.h"
#include "util/view/mem_view.h"

struct stdio_style {
	const char *separator; /* between unpadded cells; NULL aligns them */
	bool quiet; /* no comment lines */
	ARRAY(unsigned) widths; /* of the first columns, to which cells are cut; 0 fits the cells */
};

void mem_view_print(const struct printer *printer, const struct mem_view *view,
		    const struct stdio_style *style);

/* Appends raw @text, escaped, with each @separator in it replaced by a dot as in perf. */
void stdio_add_field(struct buffer *out, const char *text, const char *separator);
