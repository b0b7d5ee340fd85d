// SPDX-License-Identifier: GPL-2.0-only
/* The tracker's shared object, which memprof carries inside itself, as a file for LD_PRELOAD. */
#pragma once

#include "util/base/error.h"

struct preload {
	char *directory, *path;
};

/* Writes it to a new directory: in $TMPDIR, or else the first usual place that allows code. */
bool preload_init(struct preload *preload, struct error *err);

/* The value for LD_PRELOAD, to free: the tracker, then whatever the user preloads. */
char *preload_list(const struct preload *preload);

/* Removes the file. */
void preload_fini(struct preload *preload);
