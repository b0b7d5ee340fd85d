// SPDX-License-Identifier: GPL-2.0-only
/*
 * Numbers and names appended to a buffer, for output of millions of lines: printf would take most
 * of the time. A width pads on the left, is at most PUT_WIDTH_MAX, and never cuts.
 */
#pragma once

#include "ui/format/escape.h"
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

/* Pads a field for @length characters, and returns its end, from which to write them backwards. */
static inline uint8_t *put_field(struct buffer *out, size_t length, size_t width, char padding)
{
	memset(put_room(out, 0), padding, PUT_WIDTH_MAX);
	out->size += MAX(length, width);
	return out->bytes + out->size;
}

static inline void put_padded(struct buffer *out, uint64_t value, size_t width, char padding)
{
	size_t length = 1;

	for (uint64_t limit = 10; length < 20 && value >= limit; limit *= 10)
		length++;
	uint8_t *end = put_field(out, length, width, padding);

	do
		*--end = '0' + value % 10;
	while (value /= 10);
}

static inline void put_decimal(struct buffer *out, uint64_t value, size_t width)
{
	put_padded(out, value, width, ' ');
}

static inline void put_hex(struct buffer *out, uint64_t value, size_t width)
{
	uint8_t *end = put_field(out, 16 - __builtin_clzll(value | 1) / 4, width, ' ');

	do
		*--end = "0123456789abcdef"[value & 0xf];
	while (value >>= 4);
}

/* A byte gets its top bit if it had it, or was below ' ' or above '~'. */
static inline uint64_t odd_bytes(uint64_t word)
{
	const uint64_t ones = UINT64_MAX / 0xff;

	return (word | (word - ones * ' ') | (word + ones)) & ones * 0x80;
}

static inline bool is_plain_ascii(const uint8_t *text, size_t length)
{
	uint64_t odd = 0;

	for (size_t i = 0; i < length && length < 8; i++)
		odd |= text[i] < ' ' || text[i] > '~';
	for (size_t i = 0; i < length && length >= 8; i += 8)
		odd |= odd_bytes(load_u64(text + MIN(i, length - 8)));
	return !odd;
}

/* Text from a recording. Its width may be any. */
static inline void put_name(struct buffer *out, const char *text, size_t width)
{
	size_t length = strlen(text);

	if (width)
		put_spaces(out, length, width);
	if (LIKELY(is_plain_ascii((const uint8_t *)text, length)))
		put_bytes(out, text, length);
	else
		escape_terminal(out, text);
}
