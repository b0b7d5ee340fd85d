// SPDX-License-Identifier: GPL-2.0-only
/*
 * Shows slow work on standard error, if that is a terminal. Quick work shows nothing. Ctrl-C
 * erases the bar and ends the program. Zeroed, its progress does nothing. It must not move.
 */
#pragma once

#include "util/base/progress.h"

struct progress_bar {
	struct progress progress;
	uint64_t next_draw_ms;
	void (*show)(const char *text); /* NULL for standard error */
	bool visible, catches_interrupt;
};

void progress_bar_init(struct progress_bar *bar);

/* Starts afresh, and from now on hands the bar to @show. */
void progress_bar_redirect(struct progress_bar *bar, void (*show)(const char *text));

/* Erases the bar; later updates show nothing. */
void progress_bar_fini(struct progress_bar *bar);
