// SPDX-License-Identifier: GPL-2.0-only
/* Writes a .tar.gz file, through libarchive. Zeroed is closed. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "util/base/error.h"

struct tar {
	void *library;
	struct archive *archive;
};

/* @fd stays the caller's. Call fini on failure too. */
bool tar_open(struct tar *tar, int fd, struct error *err);
bool tar_add(struct tar *tar, const char *name, const void *bytes, size_t size, int64_t modified,
	     struct error *err);
bool tar_finish(struct tar *tar, struct error *err);
void tar_fini(struct tar *tar);
