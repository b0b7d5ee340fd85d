// SPDX-License-Identifier: GPL-2.0-only
/* Finds the bytes behind the path that the user gave: a file, a pipe or a directory. */
#pragma once

#include "util/perfdata/read/opening.h"

/* Fills file->meta with a seekable, uncompressed recording; of a directory, its file "data". */
bool source_open(const struct opening *opening, struct error *err);

/* Opens a file of a directory. It must be a regular one. @path must outlive @input. */
bool source_open_member(const struct opening *opening, const char *path, struct input *input,
			struct error *err);
