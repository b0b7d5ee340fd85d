// SPDX-License-Identifier: GPL-2.0-only
/* A seekable file, read with pread: mapped pages would count as memory, and fault if it shrinks. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <time.h>

#include "util/base/buffer.h"
#include "util/base/error.h"

struct span {
	uint64_t offset;
	uint64_t size;
};

static inline bool span_ends_within(struct span span, uint64_t size)
{
	return span.offset <= size && span.size <= size - span.offset;
}

struct input {
	int fd;
	uint64_t size;
	const char *name; /* for messages; NULL while nothing is open */
	struct timespec modified; /* when it was opened */
};

/* Takes over @fd, also on failure. @name must outlive the input. */
bool input_adopt(struct input *input, int fd, const char *name, struct error *err);

/* Opens the same file again. */
bool input_share(struct input *copy, const struct input *input, struct error *err);

static inline bool input_holds(const struct input *input, struct span span)
{
	return span_ends_within(span, input->size);
}

/* Reads exactly @size bytes. Thread-safe. */
bool input_read(const struct input *input, uint64_t offset, void *bytes, size_t size,
		struct error *err);

/* Replaces @bytes. Refuses more than LIMIT_FEATURE_BYTES. Thread-safe. */
bool input_read_span(const struct input *input, struct span span, struct buffer *bytes,
		     struct error *err);

/* Fails if the file was written to since it was opened. */
bool input_check_unchanged(const struct input *input, struct error *err);

void input_fini(struct input *input);
