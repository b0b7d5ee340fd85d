// SPDX-License-Identifier: GPL-2.0-only
/* What the user did. */
#pragma once

/* A key is its character, or one of these. */
enum {
	INPUT_BELL = '\a', /* Ctrl-G is echoed, so a script can tell that earlier keys are done */
	INPUT_ENTER = '\n',
	INPUT_TAB = '\t',
	INPUT_ESCAPE = 27,
	INPUT_NONE = 0x110000, /* nothing yet, or a resize */
	INPUT_CLOSED,
	INPUT_BACK_TAB,
	INPUT_BACKSPACE,
	INPUT_UP,
	INPUT_DOWN,
	INPUT_LEFT,
	INPUT_RIGHT,
	INPUT_PAGE_UP,
	INPUT_PAGE_DOWN,
	INPUT_HOME,
	INPUT_END,
	INPUT_HELP,
	INPUT_CLICK,
	INPUT_WHEEL_UP,
	INPUT_WHEEL_DOWN,
};

struct key_event {
	int key;
	unsigned row, column; /* of a click */
};
