// SPDX-License-Identifier: GPL-2.0-only
/* Numbers in 7 bits a byte, low bits first (LEB128). Signed ones have the sign in bit 0. */
#pragma once

#include "util/base/buffer.h"
#include "util/base/cursor.h"

/* A number of more than 10 bytes counts as an overrun. */
static inline uint64_t varint_read(struct cursor *in)
{
	uint64_t value = 0;

	for (unsigned shift = 0; shift < 64; shift += 7) {
		uint8_t byte = cursor_u8(in);

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (!(byte & 0x80))
			return value;
	}
	in->overran = true;
	return 0;
}

static inline int64_t varint_read_signed(struct cursor *in)
{
	uint64_t value = varint_read(in);

	return (int64_t)(value >> 1 ^ -(value & 1));
}

static inline void varint_add(struct buffer *out, uint64_t value)
{
	for (; value > 0x7f; value >>= 7)
		buffer_add_u8(out, value | 0x80);
	buffer_add_u8(out, value);
}

static inline void varint_add_signed(struct buffer *out, int64_t value)
{
	varint_add(out, (uint64_t)value << 1 ^ -(uint64_t)(value < 0));
}
