// SPDX-License-Identifier: GPL-2.0-only
/* What a writer prints, as a string. */
#pragma once

#include <stdio.h>

struct captured {
	FILE *file;
	char *text;
	size_t size;
};

/* Forgets what was captured before. @captured must not move. */
FILE *captured_start(struct captured *captured);
const char *captured_text(struct captured *captured);
void captured_fini(struct captured *captured);
