// SPDX-License-Identifier: GPL-2.0-only
#include "ui/format/style.h"

#include <stdlib.h>

struct appearance style_appearance(enum style style)
{
	static const struct appearance appearances[STYLE_END] = {
		[STYLE_FAINT] = { COLOUR_DEFAULT, 244 },
		[STYLE_STRONG] = { .bold = true },
		[STYLE_BAD] = { COLOUR_RED, 196, .bold = true },
		[STYLE_CAUTION] = { COLOUR_YELLOW, 166, .bold = true },
		[STYLE_SHARED] = { COLOUR_MAGENTA, 134, .bold = true },
		[STYLE_GOOD] = { COLOUR_GREEN, 28, .bold = true },
		[STYLE_DATA] = { COLOUR_CYAN, 31 },
		[STYLE_WRITE] = { COLOUR_RED, 167, .bold = true, .reverse = true },
		[STYLE_READ] = { COLOUR_CYAN, 32, .reverse = true },
		[STYLE_CHOSEN] = { .bold = true, .reverse = true },
	};

	return appearances[style];
}

bool style_colour_wanted(void)
{
	const char *refusal = getenv("NO_COLOR");

	return !refusal || !*refusal;
}
