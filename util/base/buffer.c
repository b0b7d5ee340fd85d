// SPDX-License-Identifier: GPL-2.0-only
#include "util/base/buffer.h"

#include <stdio.h>
#include <string.h>

#include "util/base/array.h"

uint8_t *buffer_extend(struct buffer *buffer, size_t size)
{
	/* One spare byte, for buffer_text(). */
	if (!buffer->bytes || size >= buffer->capacity - buffer->size)
		buffer->bytes =
			array_grow(buffer->bytes, &buffer->capacity, buffer->size + size + 1, 1);
	buffer->size += size;
	return buffer->bytes + buffer->size - size;
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t size)
{
	if (size)
		memcpy(buffer_extend(buffer, size), bytes, size);
}

void buffer_add_zeros(struct buffer *buffer, size_t size)
{
	memset(buffer_extend(buffer, size), 0, size);
}

void buffer_add_u8(struct buffer *buffer, uint8_t value)
{
	buffer_add(buffer, &value, sizeof(value));
}

void buffer_add_u16(struct buffer *buffer, uint16_t value)
{
	buffer_add(buffer, &value, sizeof(value));
}

void buffer_add_u32(struct buffer *buffer, uint32_t value)
{
	buffer_add(buffer, &value, sizeof(value));
}

void buffer_add_u64(struct buffer *buffer, uint64_t value)
{
	buffer_add(buffer, &value, sizeof(value));
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
	buffer_add(buffer, text, strlen(text));
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	char short_text[256];
	va_list args;

	va_start(args, format);
	int length = vsnprintf(short_text, sizeof(short_text), format, args);
	va_end(args);
	if (length < (int)sizeof(short_text)) {
		buffer_add(buffer, short_text, MAX(length, 0));
		return;
	}
	va_start(args, format);
	vsnprintf((char *)buffer_extend(buffer, length), (size_t)length + 1, format, args);
	va_end(args);
}

void buffer_align(struct buffer *buffer, size_t unit)
{
	buffer_add_zeros(buffer, ROUND_UP(buffer->size, unit) - buffer->size);
}

const char *buffer_text(struct buffer *buffer)
{
	*buffer_extend(buffer, 0) = '\0';
	return (const char *)buffer->bytes;
}

void buffer_fini(struct buffer *buffer)
{
	free(buffer->bytes);
	*buffer = (struct buffer){ 0 };
}
