// SPDX-License-Identifier: GPL-2.0-only
/* Opens the place that a recording, or an archive of its binaries, is written to. */
#pragma once

#include "util/base/error.h"

struct write_target {
	int fd;
	bool is_file; /* otherwise a pipe or device, which cannot be rewound */
	char *name; /* for messages; NULL while nothing is open */
};

/* "-" is standard output. A file is new and private; one that was there becomes NAME.old. */
bool write_target_open(struct write_target *target, const char *path, struct error *err);

void write_target_fini(struct write_target *target);
