// SPDX-License-Identifier: GPL-2.0-only
/* Where text for people goes, and what that place can show. `{ file }` prints plain ASCII art. */
#pragma once

#include <stdio.h>

#include "ui/format/sheet.h"

enum {
	PRINTER_WIDTH = 100
};

struct printer {
	FILE *out;
	unsigned columns; /* of a terminal, else 0 */
	unsigned colours; /* 0, 8 or 256 */
	bool unicode;
};

/* Whether @fd is a terminal that can move its cursor. */
bool terminal_is_capable(int fd);

/* Asks the terminal behind standard output, if there is one; so call it before a pager starts. */
struct printer printer_for_stdout(void);

/* An empty sheet of the right width. */
struct sheet printer_sheet(const struct printer *printer);

/* Prints the rows and clears the sheet. */
void printer_flush(const struct printer *printer, struct sheet *sheet);
