// SPDX-License-Identifier: GPL-2.0-only
/* A seekable file, read with pread: mapped pages would count as memory, and fault if it shrinks. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "util/base/error.h"

struct span {
	uint64_t offset;
	uint64_t size;
};

struct input {
	int fd;
	uint64_t size;
	const char *name; /* for messages; NULL while nothing is open */
};

/* Reads exactly @size bytes. Thread-safe. */
bool input_read(const struct input *input, uint64_t offset, void *bytes, size_t size,
		struct error *err);

void input_fini(struct input *input);
