// SPDX-License-Identifier: GPL-2.0-only
/*
 * The checked reader of file bytes. It swaps byte order, yields zeros past the end and remembers
 * the overrun, so a parser reads like the format and checks once. It does not own the bytes.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "util/base/macros.h"

struct cursor {
	const uint8_t *next;
	size_t left;
	bool swapped; /* the bytes are in the other order than the host's */
	bool overran;
};

/* Unaligned loads, for fast paths that have checked a whole record's length already. */
static inline uint16_t load_u16(const uint8_t *bytes)
{
	uint16_t value;

	memcpy(&value, bytes, sizeof(value));
	return value;
}

static inline uint32_t load_u32(const uint8_t *bytes)
{
	uint32_t value;

	memcpy(&value, bytes, sizeof(value));
	return value;
}

static inline uint64_t load_u64(const uint8_t *bytes)
{
	uint64_t value;

	memcpy(&value, bytes, sizeof(value));
	return value;
}

static inline struct cursor cursor_of(const void *bytes, size_t size, bool swapped)
{
	return (struct cursor){ .next = bytes, .left = size, .swapped = swapped };
}

static inline struct cursor cursor_of_little_endian(const void *bytes, size_t size)
{
	return cursor_of(bytes, size, __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__);
}

/* Steps over @size bytes and returns them, or NULL if there are fewer. */
static inline const uint8_t *cursor_bytes(struct cursor *in, uint64_t size)
{
	const uint8_t *bytes = in->next;

	if (UNLIKELY(size > in->left)) {
		in->overran = true;
		in->left = 0;
		return NULL;
	}
	if (size)
		in->next += size;
	in->left -= size;
	return bytes;
}

static inline uint8_t cursor_u8(struct cursor *in)
{
	const uint8_t *bytes = cursor_bytes(in, 1);

	return bytes ? *bytes : 0;
}

static inline uint16_t cursor_u16(struct cursor *in)
{
	const uint8_t *bytes = cursor_bytes(in, 2);
	uint16_t value = bytes ? load_u16(bytes) : 0;

	return in->swapped ? __builtin_bswap16(value) : value;
}

static inline uint32_t cursor_u32(struct cursor *in)
{
	const uint8_t *bytes = cursor_bytes(in, 4);
	uint32_t value = bytes ? load_u32(bytes) : 0;

	return in->swapped ? __builtin_bswap32(value) : value;
}

static inline uint64_t cursor_u64(struct cursor *in)
{
	const uint8_t *bytes = cursor_bytes(in, 8);
	uint64_t value = bytes ? load_u64(bytes) : 0;

	return in->swapped ? __builtin_bswap64(value) : value;
}

/* Steps over @count items of @size bytes and returns a cursor on them; an empty one on overrun. */
static inline struct cursor cursor_take(struct cursor *in, uint64_t count, uint64_t size)
{
	uint64_t total;

	if (__builtin_mul_overflow(count, size, &total))
		total = UINT64_MAX;
	const uint8_t *bytes = cursor_bytes(in, total);

	return cursor_of(bytes, bytes ? total : 0, in->swapped);
}

/* Steps over a NUL-terminated string and returns it; "" and an overrun if there is no NUL. */
static inline const char *cursor_string(struct cursor *in)
{
	size_t length = in->left ? strnlen((const char *)in->next, in->left) : 0;
	const uint8_t *bytes = cursor_bytes(in, length + 1);

	return bytes ? (const char *)bytes : "";
}
