// SPDX-License-Identifier: GPL-2.0-only
/* Builds bytes or text in memory. A zeroed buffer is empty. Numbers go in the host's byte order. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "util/base/alloc.h"

struct buffer {
	uint8_t *bytes;
	size_t size;
	size_t capacity;
};

/* Appends @size bytes for the caller to fill. The pointer lasts until the next append. */
uint8_t *buffer_extend(struct buffer *buffer, size_t size) NEVER_NULL;

void buffer_add(struct buffer *buffer, const void *bytes, size_t size);
void buffer_add_zeros(struct buffer *buffer, size_t size);
void buffer_add_u8(struct buffer *buffer, uint8_t value);
void buffer_add_u16(struct buffer *buffer, uint16_t value);
void buffer_add_u32(struct buffer *buffer, uint32_t value);
void buffer_add_u64(struct buffer *buffer, uint64_t value);
/* Neither appends a NUL. */
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
/* Appends zeros up to a multiple of @unit, a power of two. */
void buffer_align(struct buffer *buffer, size_t unit);

/* The contents with a NUL after them, until the next append. */
const char *buffer_text(struct buffer *buffer) NEVER_NULL;

void buffer_fini(struct buffer *buffer);
