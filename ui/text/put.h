// SPDX-License-Identifier: GPL-2.0-only
/*
 * Numbers and names appended to a buffer, for output of millions of lines: printf would take most
 * of the time. A width pads on the left, is at most PUT_WIDTH_MAX, and never cuts.
 */
#pragma once

#include "ui/escape.h"
#include "util/base/cursor.h"

enum {
	PUT_WIDTH_MAX = 32
};

/* Where @size more bytes, and some slack, may be written. The caller then adds to out->size. */
static inline uint8_t *put_room(struct buffer *out, size_t size)
{
	size += PUT_WIDTH_MAX;
	if (UNLIKELY(out->capacity - out->size <= size)) {
		buffer_extend(out, size);
		out->size -= size;
	}
	return out->bytes + out->size;
}

static inline void put_bytes(struct buffer *out, const char *bytes, size_t size)
{
	memcpy(put_room(out, size), bytes, size);
	out->size += size;
}

#define PUT(out, literal) put_bytes((out), "" literal, sizeof(literal) - 1)

static inline void put_spaces(struct buffer *out, size_t used, size_t width)
{
	size_t count = used < width ? width - used : 0;

	if (count <= PUT_WIDTH_MAX)
		memset(put_room(out, 0), ' ', PUT_WIDTH_MAX);
	else
		memset(put_room(out, count), ' ', count);
	out->size += count;
}

/* Written backwards into a padded field, which is then copied whole. */
static inline void put_digits(struct buffer *out, uint64_t value, unsigned base, size_t width,
			      char padding)
{
	char field[2 * PUT_WIDTH_MAX], *end = field + PUT_WIDTH_MAX, *first = end;

	memset(field, padding, sizeof(field));
	do
		*--first = "0123456789abcdef"[value % base];
	while (value /= base);
	size_t length = MAX((size_t)(end - first), width);

	memcpy(put_room(out, 0), end - length, PUT_WIDTH_MAX);
	out->size += length;
}

static inline void put_decimal(struct buffer *out, uint64_t value, size_t width)
{
	put_digits(out, value, 10, width, ' ');
}

static inline void put_hex(struct buffer *out, uint64_t value, size_t width)
{
	put_digits(out, value, 16, width, ' ');
}

static inline bool is_plain_ascii(const char *text, size_t length)
{
	unsigned odd = 0;

	for (size_t i = 0; i < length; i++)
		odd |= (uint8_t)(text[i] - ' ') > '~' - ' ';
	return !odd;
}

/* Text from a recording. Its width may be any. */
static inline void put_name(struct buffer *out, const char *text, size_t width)
{
	size_t length = strlen(text);

	if (width)
		put_spaces(out, length, width);
	if (LIKELY(is_plain_ascii(text, length)))
		put_bytes(out, text, length);
	else
		escape_terminal(out, text);
}
