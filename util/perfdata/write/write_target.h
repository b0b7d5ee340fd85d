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

/*
 * Fails, as a usage error, if opening @path would replace @input, as itself or as NAME.old. @input
 * is a file, "-" for standard input, or a recording in directory form. Any names of a file count.
 * @what is for the message: "the recording itself".
 */
bool write_target_spares(const char *path, const char *input, const char *what, struct error *err);

void write_target_fini(struct write_target *target);
