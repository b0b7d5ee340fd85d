// SPDX-License-Identifier: GPL-2.0-only
/* A finding's patch, made when a renderer asks: that reads the sources in the current folder. */
#pragma once

#include "util/base/arena.h"

/* Raw text, which renderers escape. */
struct shown_patch {
	const char *diff; /* NULL if there is none */
	const char *remarks; /* sentences: what to know before applying it, or why there is none */
};

struct patch_query {
	/* @position is in findings.list. */
	struct shown_patch (*ask)(void *context, size_t position, struct arena *arena);
	void *context;
};
