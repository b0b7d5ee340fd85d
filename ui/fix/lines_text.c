// SPDX-License-Identifier: GPL-2.0-only
#include "ui/fix/lines_text.h"

#include "util/base/scoped.h"

enum {
	TAB_WIDTH = 8
};

void lines_draw(struct sheet *sheet, unsigned indent, const char *text)
{
	SCOPED_FREE char *copy = xstrdup(text);

	for (char *rest = copy, *line; (line = strsep(&rest, "\n")) && (rest || *line);) {
		enum style style = *line == '+' ? STYLE_GOOD :
				   *line == '-' ? STYLE_BAD :
						  STYLE_PLAIN;

		if (*line && line[strlen(line) - 1] == '\r')
			line[strlen(line) - 1] = 0;
		sheet_pad(sheet, indent);
		for (char *part; (part = strsep(&line, "\t"));) {
			sheet_add(sheet, style, part);
			if (line)
				sheet_pad(sheet,
					  indent + ROUND_UP(sheet->column - indent + 1, TAB_WIDTH));
		}
		sheet_end_row(sheet);
	}
}
