// SPDX-License-Identifier: GPL-2.0-only
/* Characters on a screen: how wide they are, and what stands in for them in ASCII. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct glyph {
	uint32_t code;
	unsigned size; /* bytes, at least 1 */
	unsigned width; /* columns */
};

/* The first character of @text, which is not empty. Widths do not depend on the locale. */
struct glyph glyph_at(const char *text);

/* The ASCII for a character that we draw with; 0 for any other. */
char glyph_stand_in(uint32_t code);

/* The columns that raw @text takes once it is escaped for a terminal. */
unsigned text_width(const char *text);
