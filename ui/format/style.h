// SPDX-License-Identifier: GPL-2.0-only
/* What text means, and how terminals show that. No meaning rests on colour alone. */
#pragma once

#include <stdbool.h>

enum style {
	STYLE_PLAIN = 1, /* a sheet stores a style as a byte in a string */
	STYLE_FAINT,
	STYLE_STRONG,
	STYLE_BAD,
	STYLE_CAUTION,
	STYLE_SHARED,
	STYLE_GOOD,
	STYLE_DATA,
	STYLE_WRITE,
	STYLE_READ,
	STYLE_CHOSEN,
	STYLE_END,
};

enum colour {
	COLOUR_DEFAULT,
	COLOUR_RED,
	COLOUR_GREEN,
	COLOUR_YELLOW,
	COLOUR_BLUE,
	COLOUR_MAGENTA,
	COLOUR_CYAN,
};

struct appearance {
	enum colour colour; /* of the basic eight */
	short shade; /* of 256, chosen to be legible on both black and white; 0 for the default */
	bool bold, reverse;
};

struct appearance style_appearance(enum style style);

/* False under NO_COLOR. */
bool style_colour_wanted(void);
