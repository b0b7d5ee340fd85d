// SPDX-License-Identifier: GPL-2.0-only
/* Every record of a recording in the file's order, and every packet of its AUX data. */
#pragma once

#include "util/perfdata/read/perfdata.h"
#include "util/sample/aux_dumper.h"

struct line_sink {
	/* @line is raw text without its newline. */
	bool (*take)(void *context, const char *line, struct error *err);
	void *context;
};

/* @dumpers ends with NULL. Damage ends the dump with a warning. */
bool dump_run(const struct perfdata *file, const struct aux_dumper *const *dumpers,
	      const struct line_sink *sink, struct notes *notes, struct error *err);
