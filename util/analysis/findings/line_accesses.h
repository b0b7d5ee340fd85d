// SPDX-License-Identifier: GPL-2.0-only
/* Who used one line, how, and from which code. */
#pragma once

#include "util/analysis/contention/contention.h"

/* Fills @detail's threads, CPUs, nodes and accesses, without data names, and @use to match. */
void line_accesses_describe(struct contention *contention, size_t position, struct arena *arena,
			    struct line_detail *detail, struct line_use *use);

/* "server.c:88", or NULL. */
const char *source_frame_text(const struct source_frame *frame, struct arena *arena);
