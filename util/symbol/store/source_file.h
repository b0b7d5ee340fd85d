// SPDX-License-Identifier: GPL-2.0-only
/*
 * The source files that DWARF names. A binary may come from anyone and a report may go to anyone,
 * so only a regular file of modest size whose real name is that of a source file is read.
 */
#pragma once

#include "util/symbol/symbols.h"

struct source_file {
	char *text; /* NULL if it was not read */
	const char *problem; /* then why: "was not found" */
	bool is_newer; /* it has changed since the binary was built */
};

/* @path is from a source_frame of code in @mapping. Looks under --symfs first. */
void source_file_init(struct source_file *file, struct symbols *symbols,
		      const struct mapping *mapping, const char *path);

void source_file_fini(struct source_file *file);
