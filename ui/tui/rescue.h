// SPDX-License-Identifier: GPL-2.0-only
/* Puts the terminal back when a signal or lack of memory ends the program inside the browser. */
#pragma once

#include <stdbool.h>

/* Whether terminfo knows TERM, and how to move its cursor. */
bool terminal_moves_cursor(void);

/* Call the first before ncurses starts, and the second after. */
void rescue_remember(void);
void rescue_arm(void);
void rescue_disarm(void);
