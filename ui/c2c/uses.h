// SPDX-License-Identifier: GPL-2.0-only
/* A line's accesses as people count them: the instructions of one statement are one use. */
#pragma once

#include "util/view/findings.h"

struct line_use_row {
	const struct line_access *access; /* of its first bytes, the one with most samples */
	size_t position; /* of that one, in the line's accesses */
	uint64_t loads, stores, contended;
	bool writes, truly_shared;
	/* Raw text. */
	const char *bytes; /* "16-23", with a ? if the size is assumed */
	const char *who; /* "written by thread 812" */
	const char *function, *srcline, *library_function; /* as in struct code_words */
};

struct line_uses {
	struct line_use_row *rows; /* by offset */
	size_t count;
	size_t left_out;
};

/* The @most uses that have most samples. */
struct line_uses line_uses_of(const struct line_detail *detail, size_t most, struct arena *arena);
