// SPDX-License-Identifier: GPL-2.0-only
/* Whole reads and writes on descriptors and small files. Thread-safe. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "util/base/error.h"

/* Opens a regular file to read. Never opens a FIFO or device: a recording may name one. Or -1. */
int file_open_regular(const char *path, struct error *err);

/* An unlinked file under $TMPDIR, or -1. */
int file_open_temporary(struct error *err);

/*
 * A text that a person saved, without byte-order mark or trailing white space, to free. NULL if it
 * is unreadable, too long, or has a NUL byte.
 */
char *file_load_text(const char *path, size_t most_bytes, struct error *err);
/* The same up to the first NUL, for files of the system, where the cause does not matter. */
char *file_read_text(const char *path, size_t most_bytes);

/* Both return false with errno set; reaching the end of the file early gives errno 0. */
bool file_read_at(int fd, void *bytes, size_t size, uint64_t offset);
bool file_write_all(int fd, const void *bytes, size_t size);

/* Whether both exist, and are one file under any names. */
bool file_is_same(const char *path, const char *other_path);
