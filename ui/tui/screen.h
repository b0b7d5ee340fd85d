// SPDX-License-Identifier: GPL-2.0-only
/*
 * The terminal under ncurses. There is one. Whatever ends or stops the program, short of SIGKILL,
 * leaves it as it was found.
 */
#pragma once

#include "ui/format/sheet.h"
#include "ui/tui/input.h"
#include "util/base/error.h"

struct screen_size {
	unsigned rows, columns;
};

/* Whether standard output is a known terminal, with a keyboard. */
bool screen_is_available(void);

bool screen_open(struct error *err);
void screen_close(void);

struct screen_size screen_size(void);

/* How one row of a sheet goes on the screen. */
struct screen_place {
	unsigned row, column;
	unsigned skipped; /* columns scrolled out to the left */
	bool highlighted; /* in reverse video, up to the right edge */
	bool clears; /* what was there before */
};

void screen_erase(void);
void screen_put(const struct sheet *sheet, size_t row, struct screen_place place);
void screen_show(void);

/* Shows raw @text in the last row at once. */
void screen_show_status(const char *text);

void screen_ring(void);

/* Gives INPUT_NONE if there is no input: at once, or with @wait after a moment. */
struct key_event screen_read(bool wait);
