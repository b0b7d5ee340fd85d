// SPDX-License-Identifier: GPL-2.0-only
/* Keys and the mouse, as ncurses reports them. Only for screen.c, while the screen is open. */
#pragma once

#include <stdbool.h>

#include "ui/tui/input.h"

void keyboard_prepare(void);
struct input keyboard_read(bool wait);
